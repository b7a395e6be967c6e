import json

import pytest

from trtexporter.decode.safe_text import REDACTED, mask, redact
from trtexporter.decode.shapes import shape_of

# Each § stands for the secret.
FORMS = [
    "python build.py --token § --fp16",
    "huggingface-cli download --hf-token=§ org/model",
    "Command '['vllm', 'serve', '--api-key', '§', '--port', '80']' returned 1",
    "trtexec --key=§ --fp16",
    "tao-converter -k § -e out.engine model.etlt",
    "tlt-model-key=§",
    "NGC_API_KEY=§ HF_TOKEN=§ AWS_SECRET_ACCESS_KEY=§ DB_PASS=§ ./build.sh",
    "HfApi(endpoint=None, token='§')",
    'login --password "§" now',
    '{"client_secret": "§", "apiKey":"§"}',
    r"\"access_token\": \"§\"",
    "password: §",
    "password:§ and password : §",
    """{"encryption_key": "§", "auth": "§"} {'NGC_KEY': '§', 'hf_token': b'§'} ('token', '§')""",
    "--encryptionKey=§ PGPASS=§ SECRET_KEY_BASE=§",
    "Ocp-Apim-Subscription-Key: §",
    "tao-converter -k '§' --token\t§",
    "https://example.org/m%3FX-Amz-Signature%3D§",
    "Invalid token: § for user",
    "sent Bearer § twice",
    "curl -u ann:§ https://example.org",
    "git clone https://§@example.org/models.git",
    r"https:\/\/§@example.org\/a",
    "DefaultEndpointsProtocol=https;AccountKey=§",
]
SECRET = "s3cr3tValue42"
KNOWN = [
    ("hf_", "aB3" * 11 + "c"),
    ("nvapi-", "aB3_-" * 12),
    ("ghp_", "aB3" * 12),
    ("glpat-", "aB3-" * 5),
    ("sk-", "proj-" + "aB3" * 12),
    ("AKIA", "AB3D" * 4),
    ("eyJ", "hbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln"),
]
EXAMPLES = [
    *((form.replace("§", SECRET), form.replace("§", REDACTED)) for form in FORMS),
    *((f"got ({mark}{rest}) here", f"got ({mark}{REDACTED}) here") for mark, rest in KNOWN),
    ("https://ann:p@ss@example.org/a", "https://[redacted]@example.org/a"),
    ("s3://AKID:wJal/K7MD+bPx@bucket/a", "s3://[redacted]@bucket/a"),
    (
        "open https://example.org/a.onnx?sv=1&se=09:00&x=y: 403",
        "open https://example.org/a.onnx?[redacted]: 403",
    ),
    ("--onnx=det.onnx?X-Amz-Signature=0a1b --fp16", "--onnx=det.onnx?[redacted] --fp16"),
    ('--password "two words" --fp16', '--password "[redacted]" --fp16'),
    ("Authorization: Basic YW5uOg== was sent", "Authorization: [redacted] was sent"),
    ("headers={'Authorization': 'Bearer a1'}", "headers={'Authorization': '[redacted]'}"),
    ("https://example.org/m?download&code=a1", "https://example.org/m?[redacted]"),
    ("--password=none-a1", "--password=[redacted]"),
    ("Cookie: a=1; session=abc", "Cookie: [redacted]"),
]


@pytest.mark.parametrize(("line", "redacted"), EXAMPLES)
def test_a_credential_goes_and_the_rest_stays(line, redacted):
    assert redact(line) == redact(redacted) == redacted
    shape = shape_of(line.encode()).decode()
    assert redact(shape) != shape


@pytest.mark.parametrize(
    "line",
    [
        "Invalid credentials: permission denied",
        "Failed to read secret: No such file or directory",
        "input_token: dimension mismatch",
        "KeyError: 'past_key_values.0.key'",
        "Missing key: model.layers.0.weight",
        "Unexpected token: '<'",
        "failed to load model 'secret': Internal: no",
        "loading: bert_token:1",
        "--max_num_tokens=8192 --tokenizer_dir /hf_llama3_70b --per_token --per_channel --top-k 50",
        "--shapes=token:1x128,key:1x8 token=None use_auth_token=False bypass=1",
        "Assertion key == expected failed",
        "http://localhost:8000/v2/models/a@1 and grpc://10.0.0.1:8001",
        "Is the file there? x=1",
        r"--onnx=\\?\C:\nets\task-specific-segmentation-network.onnx",
        "--onnx=sk-resnext50-32x4d-imagenet.onnx --saveEngine=hf_distilbertbaseuncased.plan",
        "/decoder/token: OutOfMemory",
        "the bearer of bad news",
    ],
)
def test_what_only_looks_like_one_stays(line):
    assert redact(line) == line


@pytest.mark.parametrize(("line", "redacted"), EXAMPLES)
def test_a_line_that_is_masked_at_any_cut_is_redacted_whole(line, redacted):
    data = line.encode()
    assert SECRET.encode() not in mask(data)
    assert {redact((mask(data[:cut]) + data[cut:]).decode()) for cut in range(len(data) + 1)} == {redacted}


def test_masking_leaves_a_record_and_half_a_character_whole():
    record = json.dumps({"log": f"a.onnx?b=c&sig={SECRET} --token é{SECRET}\n", "stream": "stdout"})
    assert json.loads(mask(record.encode())) == {
        "log": "a.onnx?x=x&xxx=x0xx0xXxxxx00 --token éx0xx0xXxxxx00\n",
        "stream": "stdout",
    }
    assert mask("größe".encode()[:3]) == "größe".encode()[:3]
