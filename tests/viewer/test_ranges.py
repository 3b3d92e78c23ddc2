"""The range of the colours, for fields that are only round-off and for small real ones."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

FIELDS = (Path(__file__).parents[2] / "viewer/fields.js").as_uri()


@pytest.mark.skipif(shutil.which("node") is None, reason="needs Node")
def test_round_off_in_stress_is_not_spread_over_the_colours():
    cases = [("stress", 3e-12), ("pressure", 3e-12), ("speed", 0), ("stress", 0.03)]
    cases += [("displacement", 3e-9)]
    script = f"""
        import {{ range }} from {json.dumps(FIELDS)};
        const top = ([field, greatest]) => range(field, [{{ greatest, counts: [] }}], false).top;
        console.log(JSON.stringify({json.dumps(cases)}.map(top)));
    """
    tops = json.loads(subprocess.check_output(["node", "--input-type=module", "-e", script]))
    assert tops == pytest.approx([1, 1, 1, 0.03, 3e-9], rel=1e-9, abs=0)
