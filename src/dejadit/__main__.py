from dejadit.cli.main import main

main()
