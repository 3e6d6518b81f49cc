from deskling.cli import main

main()
