from glothouse.cli import run

run()
