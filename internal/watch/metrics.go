package watch

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	runtimemetrics "sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/helm-tidy/helm-tidy/uninstall"
)

// result is a value of the label of the metric helm_tidy_reports_total.
type result string

const (
	resultTidied     result = "tidied"
	resultIncomplete result = "incomplete"
	resultRefused    result = "refused"
	resultAbandoned  result = "abandoned"
)

// metrics are part of the product's interface, so a name never changes. None has a label for the release, as those are without number.
type metrics struct {
	removed, kept, reports *prometheus.CounterVec
	unusable               prometheus.Gauge
}

func newMetrics(releases *memory, marked prometheus.Collector) *metrics {
	runtimemetrics.Registry.MustRegister(marked)
	with := promauto.With(runtimemetrics.Registry)
	counter := func(name, help, label string) *prometheus.CounterVec {
		return with.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, []string{label})
	}
	m := &metrics{
		removed:  counter("helm_tidy_objects_removed_total", "Objects that the watcher has removed, by the proof.", "reason"),
		kept:     counter("helm_tidy_objects_kept_total", "Objects that finished releases have left, by the guard.", "reason"),
		reports:  counter("helm_tidy_reports_total", "Reports on releases whose record has gone.", "result"),
		unusable: with.NewGauge(prometheus.GaugeOpts{Name: "helm_tidy_inventories_unusable", Help: "Stored inventories that were corrupt or too new at the start."}),
	}
	// A series that starts at zero can be alerted on, and shows its first increase.
	m.removed.WithLabelValues(string(uninstall.ReasonHook))
	m.kept.WithLabelValues(string(uninstall.ReasonData))
	for _, each := range []result{resultTidied, resultIncomplete, resultRefused, resultAbandoned} {
		m.reports.WithLabelValues(string(each))
	}
	for _, each := range []gauge{gaugeInstalled, gaugeWaiting, gaugeAbandoned, gaugeFailing} {
		with.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "helm_tidy_releases", Help: "Releases that the watcher follows.", ConstLabels: prometheus.Labels{"state": string(each)},
		}, func() float64 { return float64(releases.count(each)) })
	}
	return m
}

func (m *metrics) count(r result) { m.reports.WithLabelValues(string(r)).Inc() }

// countObjects counts what is kept only in a release's last report, because every attempt lists it again.
func (m *metrics) countObjects(report *uninstall.Report, last bool) {
	for _, o := range report.Objects {
		if o.Outcome == uninstall.Removed && (o.By == uninstall.ByTidy || o.By == uninstall.ByHelm) {
			m.removed.WithLabelValues(string(o.Reason)).Inc()
		} else if o.Outcome == uninstall.Kept && last {
			m.kept.WithLabelValues(string(o.Reason)).Inc()
		}
	}
}
