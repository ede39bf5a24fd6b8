GOLANGCI_LINT = github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.16.0

.PHONY: test catalogue newer-go race compatibility browser verify lint lint-scripts deep raft programs programs-long mutants traces crosscheck bench pictures slurm dist

test: ## the quick tests
	go test ./...

catalogue: ## the searches of the catalogue that are too long for make test, but take under a minute
	go test -tags deep -run 'DeepFurther|DeepLasso' ./impl/...

NEWER_GO = go1.27.3
newer-go: ## the quick tests, on the newest Go that is supported
	GOTOOLCHAIN=$(NEWER_GO) go test ./...

race: ## the tests of what workers share, under the race detector
	go test -race $(addprefix ./internal/engine/,memo parallel sharded stateset steps watchdog) ./bench/shapes ./examples/lockserver
	go test -race -run Mutex ./internal/testkit/soundness

FIRST_RELEASE = 85ad0e7
compatibility: ## test the examples of the first release, unchanged, against today's code
	rm -rf bin/compatibility
	mkdir -p bin/compatibility
	git ls-files ':!examples' | tar -c -T - | tar -x -C bin/compatibility
	git archive $(FIRST_RELEASE) examples | tar -x -C bin/compatibility
	go test -C bin/compatibility ./examples/...
	go test -C bin/compatibility/examples/raft -mod=mod ./...
	rm -rf bin/compatibility

verify: ## check and fuzz the whole catalogue
	go run ./cmd/roamcheck verify

lint: ## go vet and golangci-lint, in every module
	go vet -tags browser,deep,bench,slurm,pictures,crosscheck ./...
	go run $(GOLANGCI_LINT) run
	for m in raft $(PROGRAMS); do (cd examples/$$m && go vet -tags deep ./... && go run $(GOLANGCI_LINT) run) || exit; done
	cd examples/raft/v3.6.0 && go vet -tags deep,raft36 . && go run $(GOLANGCI_LINT) run --build-tags raft36

deep: ## the proofs and random runs that are too long for make test
	go test -tags deep -run Deep -timeout 0 -p 1 -v ./...
	go test -C examples/raft -tags deep -run Deep -timeout 0 -v .
	go test -C examples/raft/v3.6.0 -tags deep,raft36 -run Deep -timeout 0 -v .

browser: ## the slower tests of the viewer and the explorer; needs chromium and firefox
	go test -tags browser -run Browser -count 1 -p 1 ./traces ./examples/lockserver

traces: ## rewrite the stored counterexamples and the pinned state counts
	go test -tags deep ./impl -run 'TestCatalogue|DeepFurther' -update

crosscheck: ## compare verdicts and state counts with SPIN's; needs spin and gcc
	go test -tags crosscheck -count 1 -timeout 0 -v ./crosscheck

bench: ## time roamcheck beside its peers; needs Linux, spin, gcc and GNU time
	for b in Search Shapes Liveness RandomSteps OneLargeNode Features; do \
		go test -tags bench -run '^$$' -bench $$b -benchtime 1x -timeout 0 ./bench || exit; \
	done

MERMAID = 13.0.0
bin/mermaid.min.js: ## the real parser, for the test of the Mermaid export
	mkdir -p bin
	cd bin && npm pack --silent mermaid@$(MERMAID) && tar -xzf mermaid-$(MERMAID).tgz --strip-components=2 package/dist/mermaid.min.js && rm mermaid-$(MERMAID).tgz

pictures: ## take docs/viewer.png and docs/report.png again; needs chromium
	go build -o bin/ ./cmd/roamcheck
	bin/roamcheck verify --out bin/pictures ring-inform $(addprefix ring-inform/,printed stale-inform late-inform early-inform empty-cell); test $$? = 1
	bin/roamcheck show traces/counterexamples/ring-search-restless-host.json --format html > bin/pictures/viewer.html
	CI=true go test -tags pictures -count 1 ./docs

slurm: ## run scripts/slurm.sh on a private Slurm; needs Linux, slurmctld, slurmd, slurm-client and munge
	PATH="$$PATH:/usr/sbin" go test -tags slurm -count 1 -v ./scripts

ACTIONLINT = github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
lint-scripts: ## needs shellcheck
	shellcheck scripts/*.sh .ci/run
	go run $(ACTIONLINT) scripts/*.yml

VERSION ?= $(shell git describe --tags --always --dirty)
PLATFORMS = $(foreach os,linux darwin windows,$(os)-amd64 $(os)-arm64)
dist: ## a program for each platform, and their checksums, in dist/
	rm -rf dist
	for p in $(PLATFORMS); do \
		CGO_ENABLED=0 GOOS=$${p%-*} GOARCH=$${p#*-} go build -trimpath -o dist/$$p/ \
			-ldflags '-s -w -X $(shell go list -m)/internal/plumbing/version.stamp=$(VERSION)' ./cmd/roamcheck || exit; \
	done
	cd dist && shasum -a 256 */* > SHA256SUMS

raft: ## check etcd's raft, whose two versions are modules of their own
	go test -C examples/raft ./...
	go test -C examples/raft/v3.6.0 -tags raft36 .

PROGRAMS = retry hashicorp-raft memberlist bbolt nats etcd
programs: ## check the examples of programs, programs under -race, and programs on the newer Go; needs Linux
	for m in $(PROGRAMS); do go test -C examples/$$m ./... || exit; done
	go test -tags deep -run Deep ./program
	go test -race -run Race ./program
	GOTOOLCHAIN=$(NEWER_GO) go test -C examples/hashicorp-raft -run RunsRepeat .

programs-long: ## measure all that docs/program-examples.md states, in about half an hour
	for m in $(PROGRAMS); do go test -C examples/$$m -timeout 0 -v . -long || exit; done

mutants: ## break the algorithms, and see how well each engine notices
	go run ./internal/testkit/mutants
