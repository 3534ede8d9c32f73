from analysis.catalogue.declaration import Input, Metric, Study
from analysis.running.functions import as_function

VOYAGE_METRICS = (Metric("across", "Chance of reaching the far bank"),)

crossing = as_function(
    Study(
        "crossing",
        "Does the ferry reach the far bank?",
        "sims.ferry.crossing:set_up",
        (Input("oars", "Spare oars.", low=0, high=6),),
        VOYAGE_METRICS,
    )
)
