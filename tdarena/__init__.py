"""A tournament runner for bots that play board games.

The public Python surface is `tdarena.api`, `tdarena.games`, `tdarena.sdk` and `tdarena.testing`.
"""

__version__ = "0.1.0"
