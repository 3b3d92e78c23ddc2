"""The same scenes in Pliant, MuJoCo and Rapier, for `race.py`."""
