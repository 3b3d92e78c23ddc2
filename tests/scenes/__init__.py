"""What the tests build their scenes from, and measure them with."""
