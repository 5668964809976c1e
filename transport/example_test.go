package transport_test

import (
	"fmt"

	"github.com/tandem/tandem/transport"
)

func ExampleKey_ForClients() {
	key, _ := transport.ParseKey("0001-0203-0405-0607-0809-0A0B-0C0D-0E0F\n") // NewKey makes a real one
	fmt.Println(key)
	fmt.Println(key.ForClients())
	// Output:
	// 000102030405060708090a0b0c0d0e0f
	// client-9947ecc4591993a72275a88edcd8aff9a3b41f089ddbaff050ecc6d490821472 <nil>
}
