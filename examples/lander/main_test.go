package main

func Example() {
	main()
	// Output: landed at 1.4 m/s
}
