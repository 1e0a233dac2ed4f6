from taxofit_app.cli import main

main()
