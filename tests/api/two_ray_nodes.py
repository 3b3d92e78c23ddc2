"""Sweeps on this machine, and on a Ray cluster of two nodes that loses one. Run by test_sweep.py.

Left to itself, Ray would reach beyond the machine. Each way is shut here, before Ray is imported.
"""

import os
import pickle
import sys
import tempfile
import threading
import time
from pathlib import Path
from unittest import mock

import pliant

FOLDER = Path(sys.argv[1])
DENSITY = "rigid.wedge.density"


def confine(home):
    for name in [name for name in os.environ if name.startswith("RAY_")]:
        del os.environ[name]
    os.environ.update(
        # Ray's address is then 127.0.0.1, to which it binds. Otherwise it finds one by aiming a
        # socket at a public name server, and listens on all interfaces.
        RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
        RAY_USAGE_STATS_ENABLED="0",
        RAY_enable_metrics_collection="0",
        RAY_TMPDIR=home,
        HOME=home,
    )
    # Without this file, Ray asks the clouds' metadata servers where it is, statistics or not.
    (Path(home) / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")


def measure(run):
    """On the doomed node, it waits for the end."""
    if os.environ.get("DOOMED"):
        (FOLDER / "caught").touch()
        time.sleep(1e4)
    while os.environ.get("SURVIVOR") and not (FOLDER / "caught").exists():
        time.sleep(0.05)
    return {"mass": run.world["wedge"].mass, "center": run.world["wedge"].center_of_mass}


def sweep(scene, name, **keys):
    rows = [{DENSITY: density} for density in range(6, 42, 6)]
    rows += [{DENSITY: -1}, {"world.integrator": "static"}]
    pliant.sweep(scene, rows, measure, FOLDER / name, **keys).to_csv(FOLDER / f"{name}.csv")


def on_ray(scene):
    from ray._private.accelerators import get_all_accelerator_resource_names
    from ray._private.node import Node
    from ray.cluster_utils import Cluster

    # A count that is given is not detected, which for TPUs ends at a metadata server.
    accelerators = dict.fromkeys(get_all_accelerator_resource_names() - {"GPU"}, 0)
    node = {"node_ip_address": "127.0.0.1", "num_cpus": 1, "num_gpus": 0, "resources": accelerators}
    cluster, lost = Cluster(), threading.Event()

    def lose(doomed):
        while not (FOLDER / "caught").exists():
            time.sleep(0.05)
        lost.set()
        cluster.remove_node(doomed, allow_graceful=False)

    try:
        # `include_dashboard=False` would still start its process, for the usage statistics.
        with mock.patch.object(Node, "start_api_server"), mock.patch.dict(os.environ, SURVIVOR="1"):
            haste = {"health_check_initial_delay_ms": 0, "health_check_period_ms": 500}
            bare = {"include_dashboard": False, "include_log_monitor": False, "no_monitor": True}
            cluster.add_node(**node, **bare, _system_config=haste)
        with mock.patch.dict(os.environ, DOOMED="1"):
            doomed = cluster.add_node(**node)
        killer = threading.Thread(target=lose, args=[doomed], daemon=True)
        killer.start()
        sweep(scene, "ray", address=cluster.address)
        assert lost.is_set()
        killer.join()
    finally:
        cluster.shutdown()


def main():
    scene = pliant.Scene.load(FOLDER / "scene.toml")
    sweep(scene, "local", workers=1)
    # The nodes can get the mesh only with their jobs.
    scene = pickle.loads(pickle.dumps(scene))
    (FOLDER / "wedge.obj").unlink()
    # The paths of Ray's sockets must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        confine(home)
        on_ray(scene)


main()
