from analysis.design.questions import ask

HEADLINES = (ask("crossing", "across", "A ferry gets across {} of the time"),)
