VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
SERVERS := postgresql redis-server rabbitmq-server
LINT := bin/golangci-lint-v2.15.0

.PHONY: help build demo test lint

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 10

build: ## Build the static binary, bin/dfoimport
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/dfoimport ./cmd/dfoimport

demo: build ## Show the whole flow on an invented university
	@deploy/install-tools $(SERVERS)
	@bin/dfoimport demo

test: ## Run all tests on real servers, with the race detector
	@deploy/install-tools $(SERVERS) gcc chromium
	go test -race -timeout 30m ./...

lint: $(LINT) ## Run go vet and golangci-lint
	go vet ./...
	$(LINT) run

$(LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(patsubst bin/golangci-lint-%,%,$@)
	mv bin/golangci-lint $@
