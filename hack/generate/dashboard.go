package main

import (
	"fmt"
	"strings"

	"github.com/grafana/grafana-foundation-sdk/go/common"
	"github.com/grafana/grafana-foundation-sdk/go/dashboard"
	"github.com/grafana/grafana-foundation-sdk/go/prometheus"
	"github.com/grafana/grafana-foundation-sdk/go/stat"
	"github.com/grafana/grafana-foundation-sdk/go/timeseries"

	"ragauge.dev/ragauge/internal/metric"
)

const (
	ofGate     = `namespace="$namespace",gate="$gate"`
	ofSchedule = ofGate + `,schedule="$schedule"`
)

var datasource = common.DataSourceRef{Type: new("prometheus"), Uid: new("${datasource}")}

func dashboardJSON() ([]byte, error) {
	board := dashboard.NewDashboardBuilder("Ragauge").Uid("ragauge").Tags([]string{"ragauge"}).
		Time("now-14d", "now").Refresh("5m").Tooltip(dashboard.DashboardCursorSyncCrosshair).
		WithVariable(dashboard.NewDatasourceVariableBuilder("datasource").Label("Data source").Type("prometheus")).
		WithVariable(labelVariable("namespace", "ragauge_gate_judge_calls_total", "namespace")).
		WithVariable(labelVariable("gate", `ragauge_gate_judge_calls_total{namespace="$namespace"}`, "gate")).
		WithVariable(labelVariable("schedule", "ragauge_gate_score{"+ofGate+"}", "schedule"))
	addOverview(board)
	for _, layer := range metric.Layers {
		addLayer(board, layer)
	}
	addSpend(board)
	addOperator(board)
	built, err := board.Build()
	if err != nil {
		return nil, err
	}
	return indented(built)
}

func addOverview(board *dashboard.DashboardBuilder) {
	board.WithRow(dashboard.NewRowBuilder("How things stand")).
		WithPanel(state("Latest verdict", "verdict", "ragauge_gate_verdict{"+ofGate+"}", "Passed", "Failed")).
		WithPanel(state("Drift", "state", "ragauge_gate_drift{"+ofSchedule+"}", "Stable", "Drifting")).
		WithPanel(figure("Last conclusive run", "time() - max(ragauge_gate_last_success_timestamp_seconds{"+ofSchedule+"})", "").
			Unit("s").Description("How long ago it ended.")).
		WithPanel(figure("Alerts", "count by (alert) (ragauge_alert_timestamp_seconds{"+ofGate+"})", "{{alert}}").
			TextMode(common.BigValueTextModeName).ColorScheme(fixedColour("red")).NoValue("None"))
}

// addLayer draws one panel for each of the layer's metrics, since their units differ.
func addLayer(board *dashboard.DashboardBuilder, layer metric.Layer) {
	name := strings.ToLower(string(layer))
	metrics := labelVariable(name, fmt.Sprintf("ragauge_gate_score{%s,layer=%q}", ofSchedule, name), "metric").
		Multi(true).IncludeAll(true).Hide(dashboard.VariableHideHideVariable).
		Current(dashboard.VariableOption{
			Text: dashboard.StringOrArrayOfString{String: new("All")}, Value: dashboard.StringOrArrayOfString{String: new("$__all")},
		})
	ofMetric := fmt.Sprintf(`,metric=~"$%s"`, name)
	score, rule := ofSchedule+ofMetric, ofGate+ofMetric+`,category=""`
	panel := graph("$"+name,
		line{"max(ragauge_gate_score{" + score + "})", "score"},
		line{"max(ragauge_gate_score_high{" + score + "})", "95% high"},
		line{"max(ragauge_gate_score_low{" + score + "})", "95% low"},
		line{"max(ragauge_gate_baseline{" + score + `,category="",drift="true"}) or max(ragauge_gate_baseline{` + score + `,category=""})`, "baseline"},
		line{"max(ragauge_gate_threshold{" + rule + `,bound="min"})`, "floor"},
		line{"min(ragauge_gate_threshold{" + rule + `,bound="max"})`, "ceiling"},
	).Repeat(name).RepeatDirection(dashboard.PanelRepeatDirectionH).MaxPerRow(3).Span(24).NoValue("Not measured").
		OverrideByName("score", []dashboard.DynamicConfigValue{colour("blue"), {Id: "custom.lineWidth", Value: 2}}).
		OverrideByRegexp("^95% .*", []dashboard.DynamicConfigValue{colour("blue"), {Id: "custom.lineWidth", Value: 0}}).
		OverrideByName("95% high", []dashboard.DynamicConfigValue{{Id: "custom.fillBelowTo", Value: "95% low"}, {Id: "custom.fillOpacity", Value: 15}}).
		OverrideByName("baseline", []dashboard.DynamicConfigValue{colour("text"), dashed}).
		OverrideByRegexp("^(floor|ceiling)$", []dashboard.DynamicConfigValue{colour("red"), dashed})
	title := string(layer)
	if layer == metric.LayerExperience {
		title += ": latency, errors and feedback"
	}
	board.WithVariable(metrics).WithRow(dashboard.NewRowBuilder(title)).WithPanel(panel)
}

func addSpend(board *dashboard.DashboardBuilder) {
	daily := func(title, unit string) *timeseries.PanelBuilder {
		selector := fmt.Sprintf(`{namespace="$namespace",schedule="$schedule",unit=%q}`, unit)
		return graph(title,
			line{"max(ragauge_schedule_daily_spend" + selector + ")", "spent"},
			line{"max(ragauge_schedule_daily_budget" + selector + ")", "budget"},
		).Min(0).OverrideByName("budget", []dashboard.DynamicConfigValue{colour("red"), dashed})
	}
	// The counters outlive the operator's pod, so its series are merged before the increase is taken.
	perDay := func(by, series string) string {
		return fmt.Sprintf("increase((max by (%s) (%s{%s}))[1d:1m])", by, series, ofGate)
	}
	board.WithRow(dashboard.NewRowBuilder("Judge spend")).
		WithPanel(daily("The schedule's cost today (UTC)", "cost").Span(12)).
		WithPanel(daily("The schedule's tokens today (UTC)", "tokens").Span(12).Unit("short")).
		WithPanel(graph("The gate's cost in 24 hours", line{perDay("gate", "ragauge_gate_judge_cost_total"), "cost"}).Min(0)).
		WithPanel(graph("The gate's tokens in 24 hours", line{perDay("direction", "ragauge_gate_judge_tokens_total"), "{{direction}}"}).Min(0).Unit("short")).
		WithPanel(graph("The gate's calls in 24 hours", line{perDay("cached", "ragauge_gate_judge_calls_total"), "cached: {{cached}}"}).Min(0).Unit("short"))
}

func addOperator(board *dashboard.DashboardBuilder) {
	const ofOperator = " and on (job, instance) ragauge_build_info"
	board.WithRow(dashboard.NewRowBuilder("Operator")).
		WithPanel(graph("Store takes writes", line{"min by (job) (ragauge_store_healthy)", "{{job}}"}).Min(0).Max(1).Unit("bool")).
		WithPanel(graph("Reconcile errors a second",
			line{"sum by (controller) (rate(controller_runtime_reconcile_errors_total[$__rate_interval])" + ofOperator + ")", "{{controller}}"}).Min(0)).
		WithPanel(graph("Memory", line{"max by (job) (process_resident_memory_bytes" + ofOperator + ")", "{{job}}"}).Min(0).Unit("bytes"))
}

type line struct{ expr, legend string }

var dashed = dashboard.DynamicConfigValue{Id: "custom.lineStyle", Value: map[string]any{"fill": "dash", "dash": []int{10, 10}}}

func colour(name string) dashboard.DynamicConfigValue {
	return dashboard.DynamicConfigValue{Id: "color", Value: map[string]string{"mode": "fixed", "fixedColor": name}}
}

func fixedColour(name string) *dashboard.FieldColorBuilder {
	return dashboard.NewFieldColorBuilder().Mode(dashboard.FieldColorModeIdFixed).FixedColor(name)
}

func graph(title string, lines ...line) *timeseries.PanelBuilder {
	panel := timeseries.NewPanelBuilder().Title(title).Datasource(datasource).Span(8).Height(7).
		LineInterpolation(common.LineInterpolationStepAfter).ShowPoints(common.VisibilityModeNever).
		Legend(common.NewVizLegendOptionsBuilder().ShowLegend(true).DisplayMode(common.LegendDisplayModeList).Placement(common.LegendPlacementBottom)).
		Tooltip(common.NewVizTooltipOptionsBuilder().Mode(common.TooltipDisplayModeMulti).Sort(common.SortOrderNone))
	for i, l := range lines {
		panel.WithTarget(prometheus.NewDataqueryBuilder().RefId(string(rune('A' + i))).Expr(l.expr).LegendFormat(l.legend).Range())
	}
	return panel
}

func figure(title, expr, legend string) *stat.PanelBuilder {
	return stat.NewPanelBuilder().Title(title).Datasource(datasource).Span(6).Height(4).ColorScheme(fixedColour("text")).
		GraphMode(common.BigValueGraphModeNone).ReduceOptions(common.NewReduceDataOptionsBuilder().Calcs([]string{"lastNotNull"})).
		WithTarget(prometheus.NewDataqueryBuilder().RefId("A").Expr(expr).LegendFormat(legend).Instant())
}

// state shows the label of the one series that is 1.
func state(title, label, series, good, bad string) *stat.PanelBuilder {
	return figure(title, fmt.Sprintf("max by (%s) (%s) == 1", label, series), "{{"+label+"}}").TextMode(common.BigValueTextModeName).
		OverrideByName(good, []dashboard.DynamicConfigValue{colour("green")}).
		OverrideByName(bad, []dashboard.DynamicConfigValue{colour("red")})
}

func labelVariable(name, series, label string) *dashboard.QueryVariableBuilder {
	return dashboard.NewQueryVariableBuilder(name).Datasource(datasource).
		Query(dashboard.StringOrMap{String: new(fmt.Sprintf("label_values(%s, %s)", series, label))}).
		Refresh(dashboard.VariableRefreshOnTimeRangeChanged).Sort(dashboard.VariableSortAlphabeticalAsc)
}
