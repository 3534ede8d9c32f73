"""The helmsim command, as it would be with this game's two folders in place and its one line."""

from pathlib import Path

import analysis.games
import sims.games

sims.__path__.append(str(Path(__file__).with_name("sims")))
analysis.games.__path__.append(str(Path(__file__).with_name("games")))
sims.games.GAMES["ferry"] = "Ferry (d6)"

if __name__ == "__main__":
    from analysis.cli.main import main

    main()
