package main

func Example() {
	main()
	// Output:
	// hp: 5
	// hp: 9
	// sound: ding
	// hp: 10
}
