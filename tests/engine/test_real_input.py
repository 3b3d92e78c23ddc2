"""The first moments of benchmarks/real_input.py: the slab lands at about 0.32 s."""

import pytest

import real_input


@pytest.mark.parametrize("name", real_input.SHAPES)
@pytest.mark.parametrize("stiffness", real_input.MODULI)
def test_slab_lands_on_a_scanned_shape(data, tmp_path, name, stiffness):
    result = real_input.simulate(data, name, stiffness, 0.4, tmp_path)
    findings = real_input.examine(real_input.read_frames(result, name))
    assert findings.frames == 41
    assert findings.faults(stiffness) == []
