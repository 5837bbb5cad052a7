from tandem_core.cli.main import main

main()
