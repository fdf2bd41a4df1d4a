VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo unknown)
SERVERS := postgresql redis-server rabbitmq-server
LINT := bin/golangci-lint-v2.15.0
DEADCODE := bin/deadcode-v0.52.0
NFPM := bin/nfpm-v2.48.0
# Code here must be reached from the binary. Code elsewhere may be only for tests.
PRODUCT := ^dfoimport/(cmd|consumer|dfo|hrimport|intermediate|orgreg|scheduler)

.PHONY: help build demo test faults fuzz bench lint package

help: ## List the targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 10

build: ## Build the static binary, bin/dfoimport
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.version=$(VERSION)' -o bin/dfoimport ./cmd/dfoimport

demo: build ## Show the whole flow on an invented university
	@deploy/install-tools $(SERVERS)
	@bin/dfoimport demo

test: ## Run all tests on real servers, with the race detector
	@deploy/install-tools $(SERVERS) gcc chromium npm prometheus
	go test -race -timeout 30m ./...

faults: ## Run the long fault suite. SEED repeats a run, and RABBITMQ_BIN picks another broker
	@deploy/install-tools $(SERVERS)
	go test ./cmd/e2e -v -count=1 -timeout 3h -run 'TestFaults|TestWakeUps' \
		-faults.seed $(or $(SEED),$(shell date +%s)) -faults.rounds $(or $(ROUNDS),2) -faults.outage 25s -faults.wakeups 20000

fuzz: ## Fuzz each parser for FUZZTIME (default 30s)
	@set -e; grep -r --include '*_test.go' -o '^func Fuzz[A-Za-z]*' . | sed 's|/[^/]*:func | |' | while read -r package name; do \
		go test "$$package" -run '^$$' -fuzz "^$$name$$" -fuzztime $(or $(FUZZTIME),30s); done

bench: ## Time the daemon and every command. BENCH picks benchmarks
	@deploy/install-tools $(SERVERS) chromium
	go test ./cmd/e2e -run '^$$' -bench '$(or $(BENCH),.)' -benchtime 1x -timeout 2h

package: build $(NFPM) ## Build a .deb in dist
	mkdir -p dist
	bin/dfoimport man | gzip -9n > dist/dfoimport.1.gz
	for shell in bash zsh fish; do bin/dfoimport completion $$shell > dist/completion.$$shell; done
	DEB_ARCH=$$(go env GOARCH) DEB_VERSION=$$(echo $(VERSION) | sed -E 's/^v//; s/-/+/g; /^[0-9]+\./! s/^/0~git$(shell date -u +%Y%m%d%H%M)./') \
		$(NFPM) package --config deploy/debian/nfpm.yaml --packager deb --target dist

lint: $(LINT) $(DEADCODE) ## Run go vet and golangci-lint, and look for dead code
	go vet ./...
	$(LINT) run
	@set -e; unused=$$($(DEADCODE) -test ./...; $(DEADCODE) -filter '$(PRODUCT)' ./cmd/dfoimport); \
		if [ -n "$$unused" ]; then echo "$$unused"; exit 1; fi

$(DEADCODE):
	GOBIN=$(CURDIR)/bin go install golang.org/x/tools/cmd/deadcode@$(patsubst bin/deadcode-%,%,$@)
	mv bin/deadcode $@

$(LINT):
	GOBIN=$(CURDIR)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(patsubst bin/golangci-lint-%,%,$@)
	mv bin/golangci-lint $@

$(NFPM):
	GOBIN=$(CURDIR)/bin go install github.com/goreleaser/nfpm/v2/cmd/nfpm@$(patsubst bin/nfpm-%,%,$@)
	mv bin/nfpm $@
