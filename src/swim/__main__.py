from swim.cli.main import run

run()
