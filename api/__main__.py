from castlist.pipelines.cli import main

main()
