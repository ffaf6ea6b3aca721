"""How the simulated machine differs from its settings."""

from fieldbot_core.schema import Section


class FlawSettings(Section):
    pass
