// Records two refunds and prints the verdict on each. It needs READBACK_URL, an observer's READBACK_KEY,
// and ../sdk/controls.yaml applied.
package main

import (
	"fmt"
	"log"
	"os"
	"time"
)

func main() {
	readback := Client{URL: os.Getenv("READBACK_URL"), Key: os.Getenv("READBACK_KEY")}
	for _, order := range []string{"order_7", "order_13"} {
		run := fmt.Sprint("refund-", time.Now().UnixNano())
		refunded := order != "order_13"
		ids, err := readback.Publish(
			Item{"type": "action", "run": run, "call_id": 1, "name": "refund_order", "arguments": Item{"order_id": order}},
			Item{"type": "result", "run": run, "call_id": 1, "ok": true, "output": Item{"refunded": refunded}},
			Item{"type": "claim", "run": run, "control": "refund", "entity": order, "summary": "Your refund is done."},
		)
		if err != nil {
			log.Fatal(err)
		}
		claim, err := readback.Settled(ids[2])
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(order, claim.Status, claim.Level, claim.Findings)
	}
}
