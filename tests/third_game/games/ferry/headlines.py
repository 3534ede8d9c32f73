from analysis.running.question import ask

HEADLINES = (ask("crossing", "across", "A ferry gets across {} of the time"),)
