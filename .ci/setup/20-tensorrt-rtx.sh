# TensorRT-RTX, which builds engines without a GPU, and Polygraphy to drive it.
# The environment lies one level down, where its python and pip shadow nothing that tests look up.
home="${TEST_TOOLS_DIR:-$HOME/.cache/trtexporter-tools}/tensorrt-rtx"
packages=(
  tensorrt-rtx-cu13-libs==1.7.1.116 tensorrt-rtx-cu13-bindings==1.7.1.116 polygraphy==0.53.6
  onnx==1.24.0 ml-dtypes==0.7.0 numpy==2.4.6 protobuf==7.37.1
)
# The marker is written last and names the pins, so a broken or outdated install starts afresh.
if [ "$(cat "$home/installed" 2>/dev/null)" != "${packages[*]}" ]; then
  rm -f "$home/installed"
  python3.11 -m venv --clear "$home/venv"
  "$home/venv/bin/pip" install --quiet --only-binary :all: "${packages[@]}"
  # Polygraphy imports this name, which the two wheels do not provide.
  cat >"$home/venv/lib/python3.11/site-packages/tensorrt_rtx.py" <<EOF
from tensorrt_rtx_bindings import *
from tensorrt_rtx_bindings import __version__
EOF
  "$home/venv/bin/python" -c 'import onnx, polygraphy, tensorrt_rtx'
  echo "${packages[*]}" >"$home/installed"
fi
