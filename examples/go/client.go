package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

const attempts = 8

// Item is one event, as POST /v1/evidence takes it.
type Item map[string]any

// Claim holds the part of a graded claim that this program reads.
type Claim struct {
	Status   string
	Level    string
	Findings []struct{ Code string }
}

// Client talks to Readback over plain HTTP.
type Client struct{ URL, Key string }

var web = http.Client{Timeout: time.Minute}

// Publish gives the ids of the items. It stamps and serialises them once, so that a retry after a lost
// answer is a duplicate and never a second event.
func (c Client) Publish(items ...Item) ([]string, error) {
	for _, item := range items {
		item["event_ts"] = time.Now().UTC().Format(time.RFC3339Nano)
	}
	frozen, err := json.Marshal(items)
	if err != nil {
		return nil, err
	}
	var answer struct {
		Accepted []struct{ ID string }
		Rejected []struct {
			Index   int
			Message string
		}
	}
	if err := c.call(http.MethodPost, "/v1/evidence", frozen, &answer); err != nil {
		return nil, err
	}
	if len(answer.Rejected) > 0 {
		return nil, fmt.Errorf("rejected: %+v", answer.Rejected)
	}
	ids := make([]string, len(answer.Accepted))
	for i, accepted := range answer.Accepted {
		ids[i] = accepted.ID
	}
	return ids, nil
}

// Settled waits up to 30 seconds for a claim's grade to settle.
func (c Client) Settled(id string) (claim Claim, err error) {
	err = c.call(http.MethodGet, "/v1/claims/"+id+"?wait=30s", nil, &claim)
	return claim, err
}

// call sends the same bytes until it gets an answer that a retry would not change.
func (c Client) call(method, path string, body []byte, answer any) error {
	for attempt := 1; ; attempt++ {
		response, text, err := c.send(method, path, body)
		pause := 50 * time.Millisecond << attempt
		if err == nil {
			if response.StatusCode < 300 {
				return json.Unmarshal(text, answer)
			}
			err = fmt.Errorf("%s: %s", response.Status, text)
			if response.StatusCode < 500 && response.StatusCode != http.StatusTooManyRequests {
				return err
			}
			seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
			pause = max(pause, time.Duration(seconds)*time.Second)
		}
		if attempt == attempts {
			return err
		}
		time.Sleep(pause)
	}
}

func (c Client) send(method, path string, body []byte) (*http.Response, []byte, error) {
	request, err := http.NewRequest(method, c.URL+path, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+c.Key)
	request.Header.Set("Content-Type", "application/json")
	response, err := web.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return response, text, err
}
