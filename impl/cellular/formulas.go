package cellular

// In the formulas there are N stations, H hosts and A stations to an area, and K
// requests in a traversal. A host makes M moves, W between areas and L within one.

var (
	someStations = []int{2, 3, 4, 8, 16, 32}
	someMoves    = []int{1, 2, 3, 4, 6, 8, 12}
	someLoads    = []int{0, 1, 2, 4, 6, 8}
	someAreas    = []int{2, 3, 4, 6, 8}
)

var hostRingCosts = costs(
	sweep{"one traversal by 8 hosts, by stations", "corrected H(2N-1), printed H(N+1); 2H wireless", "stations", someStations,
		func(n int) (scenario, int, int) { return hostTraversal(n, 8, 1), 8 * (2*n - 1), 8 * (n + 1) }}.table,
	sweep{"one traversal by 8 hosts at 4 stations, by requests", "corrected H(2N-1), printed H(N+1); 2H wireless", "requests", someLoads,
		func(k int) (scenario, int, int) { return hostTraversal(4, 8, k), 8 * (2*4 - 1), 8 * (4 + 1) }}.table,
	loadCrossover,
)

var searchCosts = costs(
	sweep{"one request, by stations", "corrected 2N, printed N+2; 3 wireless", "stations", someStations,
		func(n int) (scenario, int, int) { return searchRequest(n, 1), 2 * n, n + 2 }}.table,
	sweep{"one request at 6 stations, by moves", "corrected 2N, printed N+2; 3 wireless", "moves", someMoves,
		func(m int) (scenario, int, int) { return searchRequest(6, m), 2 * 6, 6 + 2 }}.table,
	sweep{"one traversal of 4 stations with 8 hosts, by requests", "corrected 2KN, printed K(N+2); N for the ring, 3K wireless", "requests", someLoads,
		func(k int) (scenario, int, int) { return stationTraversal(4, 8, k), k * 2 * 4, k * (4 + 2) }}.table,
)

var informCosts = costs(
	sweep{"one request at 6 stations, by moves", "corrected M+2, printed M+1; 3 wireless", "moves", someMoves,
		func(m int) (scenario, int, int) { return informRequest(6, m), m + 2, m + 1 }}.table,
	crossover{
		title: "moves from which inform is no cheaper than search", formulas: "corrected 2N-2, printed N+1; N if an answer of no is free",
		over: "stations", values: []int{3, 4, 6, 8},
		rivals: func(n, m int) (scenario, scenario) { return informRequest(n, m), searchRequest(n, m) },
		at:     func(n int) (int, int, int) { return 2*n - 2, n, n + 1 },
	}.table,
)

var proxyCosts = costs(
	sweep{"one request with one move between 3 areas, by their size", "corrected W+2A+4, printed W+A+4; 3 wireless", "stations in an area", someAreas,
		func(a int) (scenario, int, int) { return proxyRequest(a, 1, 0), 1 + 2*a + 4, 1 + a + 4 }}.table,
	sweep{"one request in 3 areas of 2, by moves between areas", "corrected W+2A+4, printed W+A+4; 3 wireless", "moves", someMoves,
		func(w int) (scenario, int, int) { return proxyRequest(2, w, 0), w + 2*2 + 4, w + 2 + 4 }}.table,
	sweep{"one request in 3 areas of 2, by moves within the second", "corrected W+2A+4, printed W+A+4; 3 wireless", "moves", someMoves,
		func(l int) (scenario, int, int) { return proxyRequest(2, 1, l), 1 + 2*2 + 4, 1 + 2 + 4 }}.table,
	contest{"search, inform and proxy, if every move but the first stays in its area", func(m int) (int, int) { return 1, m - 1 }}.table,
	contest{"search, inform and proxy, if every move changes area", func(m int) (int, int) { return m, 0 }}.table,
	crossover{
		title:    "moves between 3 areas from which proxy is no cheaper than search",
		formulas: "corrected 2(N-A)-4, printed N-A-2; N-A-3 if an answer of no is free",
		over:     "stations in an area", values: []int{2, 3, 4, 5},
		rivals: func(a, w int) (scenario, scenario) { return proxyRequest(a, w, 0), searchRequest(costAreas*a, w) },
		at: func(a int) (int, int, int) {
			outside := costAreas*a - a
			return 2*outside - 4, outside - 3, outside - 2
		},
	}.table,
	crossover{
		title:    "moves within an area from which proxy is cheaper than inform",
		formulas: "corrected 2A+3, printed A+3; A+4 if an answer of no is free",
		over:     "stations in an area", values: []int{2, 3, 4, 5}, tiesGoToFirst: true,
		rivals: func(a, l int) (scenario, scenario) { return informRequest(costAreas*a, 1+l), proxyRequest(a, 1, l) },
		at:     func(a int) (int, int, int) { return 2*a + 3, a + 4, a + 3 },
	}.table,
)

var replicatedCosts = costs(
	sweep{"one request, by stations", "corrected 4(N-1), printed 4N-1; 3 wireless", "stations", someStations,
		func(n int) (scenario, int, int) {
			return oneRequest(ReplicatedRequests, n, 0, nil), 4 * (n - 1), 4*n - 1
		}}.table,
	sweep{"one request at 6 stations, by moves that each miss a grant", "corrected 4(N-1), printed 4N-1; 3+M wireless", "moves", someMoves,
		func(m int) (scenario, int, int) {
			return oneRequest(ReplicatedRequests, 6, 0, shuttle(m, 1, 2)), 4 * (6 - 1), 4*6 - 1
		}}.table,
)
