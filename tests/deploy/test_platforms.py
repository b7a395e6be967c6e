"""The example values for GKE Autopilot and OpenShift, against the rules that those platforms publish."""

from tests.support.helm import hooks, of_kind, only, platform, render


def pods_of(values):
    """The DaemonSet's, the gateway's and their hooks'."""
    values = values | {"gateway": values.get("gateway", {}) | {"enabled": True}}
    workloads = of_kind(render(values), "DaemonSet", "Deployment") + hooks(values)
    assert len(workloads) == 4
    return [workload["spec"]["template"]["spec"] for workload in workloads]


def test_on_autopilot_host_paths_are_only_read_under_var_log_and_no_pod_names_a_gpu():
    mounted = []
    for pod in pods_of(platform("gke-autopilot")):
        paths = {each["name"]: each["hostPath"]["path"] for each in pod["volumes"] if "hostPath" in each}
        mounts = pod["containers"][0]["volumeMounts"]
        mounted += [(paths[each["name"]], each.get("readOnly")) for each in mounts if each["name"] in paths]
        assert "nvidia.com/gpu" not in str(pod)
    assert mounted == [("/var/log/pods", True)]


def test_on_openshift_no_id_is_fixed(example_chart):
    values = platform("openshift")
    job = only(render({"trtexporter": {"sidecar": values["sidecar"]}}, chart=example_chart), "Job")
    text = str([pods_of(values), job["spec"]["template"]["spec"]["initContainers"]])
    assert [key for key in ("runAsUser", "runAsGroup", "fsGroup", "runAsNonRoot") if key in text] == [
        "runAsNonRoot"
    ]


def test_the_scc_covers_the_daemonset():
    scc = platform("openshift-scc")
    pod = only(render(platform("openshift")), "DaemonSet")["spec"]["template"]["spec"]
    assert scc["users"] == [f"system:serviceaccount:trtexporter:{pod['serviceAccountName']}"]
    assert {kind for volume in pod["volumes"] for kind in volume} - {"name"} <= set(scc["volumes"])
    context = pod["containers"][0]["securityContext"]
    assert context["capabilities"]["drop"] == scc["requiredDropCapabilities"]
    assert context["readOnlyRootFilesystem"] == scc["readOnlyRootFilesystem"]
    assert "runAsNonRoot" not in context
