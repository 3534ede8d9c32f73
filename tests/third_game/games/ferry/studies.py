from analysis.catalogue.declaration import Input, Metric, Study
from analysis.running.functions import as_function

VOYAGE_METRICS = (
    Metric("arrived", "Chance of arriving"),
    Metric("swept", "Chance of drifting off"),
)

crossing = as_function(
    Study(
        "crossing",
        "Does the ferry reach the far bank?",
        "sims.ferry.crossing:set_up",
        (Input("oars", "Spare oars.", low=0, high=6),),
        (Metric("across", "Chance of reaching the far bank"),),
    )
)
