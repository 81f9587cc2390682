package main

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"sync/atomic"
	"testing"
	"time"
)

// Needs READBACK_URL and READBACK_KEY.
func TestALostAnswerAddsNoEvent(t *testing.T) {
	direct := Client{URL: os.Getenv("READBACK_URL"), Key: os.Getenv("READBACK_KEY")}
	target, err := url.Parse(direct.URL)
	if err != nil {
		t.Fatal(err)
	}
	var delivered atomic.Int32
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(*http.Response) error {
		if delivered.Add(1) <= 2 {
			return errors.New("lost")
		}
		return nil
	}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) { panic(http.ErrAbortHandler) }
	lossy := httptest.NewServer(proxy)
	defer lossy.Close()

	run := fmt.Sprint("retry-", time.Now().UnixNano())
	ids, err := Client{URL: lossy.URL, Key: direct.Key}.Publish(Item{"run": run, "summary": "Said once."})
	if err != nil {
		t.Fatal(err)
	}
	var trail struct{ Items []struct{ ID string } }
	if err := direct.call(http.MethodGet, "/v1/events?run="+run, nil, &trail); err != nil {
		t.Fatal(err)
	}
	if delivered.Load() != 3 || len(trail.Items) != 1 || trail.Items[0].ID != ids[0] {
		t.Fatalf("%d deliveries of %v left %v", delivered.Load(), ids, trail.Items)
	}
}
