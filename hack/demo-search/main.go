// Command demo-search serves a small RAG system for the demo and the tests. It is no part of the product.
package main

import (
	"flag"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"ragauge.dev/ragauge/internal/testkit/demosearch"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "address to listen on")
	corpus := flag.String("corpus", "", "corpus `file` in BEIR's layout (default: the help centre of an invented product)")
	chunk := flag.String("chunk", "0", "`words`, or Chinese characters, in a passage; 0 keeps documents whole")
	worse := flag.String("worse", "none", "`ways` to be worse, with commas: recall, rerank, invent")
	revision := flag.String("revision", "v1", "revision to name in replies")
	flag.Parse()

	settings, err := demosearch.Settings{}.With(url.Values{"chunk": {*chunk}, "worse": {*worse}, "revision": {*revision}})
	if err != nil {
		log.Fatal(err)
	}
	documents, err := load(*corpus)
	if err != nil {
		log.Fatalf("%s: %v", *corpus, err)
	}
	server := &http.Server{Handler: demosearch.Handler(documents, settings), ReadTimeout: time.Minute, WriteTimeout: time.Minute}
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("searching %d documents at http://%s/ask; POST /admin?worse=recall makes it worse", len(documents), listener.Addr())
	log.Fatal(server.Serve(listener))
}

func load(path string) ([]demosearch.Document, error) {
	if path == "" {
		return demosearch.SampleCorpus(), nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return demosearch.ReadCorpus(file)
}
