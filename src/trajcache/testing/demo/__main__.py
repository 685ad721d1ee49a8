from trajcache.testing.demo.tour import main

main()
