package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMetricIsTheMedianOfOneBenchmarkAndUnit(t *testing.T) {
	const out = "BenchmarkMesh2-2 \t 10\t 7.0 ns/op\t 9.5 ratio\nBenchmarkMesh2-2 \t 10\t 8.0 ns/op\t 1.5 ratio\r\n" +
		"BenchmarkMesh2 \t 10\t 6.0 ns/op\t 2.5 ratio\nBenchmarkMesh20-2 \t 10\t 0.1 ratio\n"
	var l lab
	assert.Equal(t, 2.5, l.metric(out, "Mesh2", "ratio"))
	assert.Equal(t, 7.0, l.metric(out, "Mesh2", "ns/op"))
	require.NoError(t, l.err)
	l.metric(out, "Mesh2", "allocs/op")
	assert.ErrorContains(t, l.err, "allocs/op", "a missing figure is no zero")
}

func TestAProfileGivesTheNetworksInclusiveCost(t *testing.T) {
	var l lab
	assert.Equal(t, cost{total: 900, network: 320}, l.readProfile(`summary: 900
fn=x/session.flush
12 40
cfn=x/netsim.(*Endpoint).Send
calls=2 43
+1 300
cfn=x/netsim.(*Endpoint).Recv
calls=2 56
* 20
fn=x/netsim.(*Endpoint).Send
43 100
cfn=x/netsim.(*path).carry
calls=2 7
+7 200
`))
	assert.NoError(t, l.err)
}

func TestRowsJudgeTheUnroundedFigure(t *testing.T) {
	assert.Equal(t, "| a | 1.30 | ≤ 1.3 | yes |", atMost("a", 1.3, 1.3).String())
	assert.Equal(t, "| a | 1.30 | ≤ 1.3 | **no** |", atMost("a", 1.301, 1.3).String())
	assert.Equal(t, "| a | 3.90 | ≥ 4 | **no** |", atLeast("a", 3.9, 4).String())
	assert.Equal(t, "| a | needs valgrind | ≤ 5000 |  |", atMost("a", 0, 5000).lacking("valgrind").String())
}

func TestAnUnknownSectionIsRefused(t *testing.T) {
	assert.ErrorContains(t, run("nothing"), `no section matches "nothing"`)
}
