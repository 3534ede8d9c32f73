from sims.config.schema import DC, Section


class RiverRules(Section):
    current: DC


class FerryRules(Section):
    river: RiverRules
