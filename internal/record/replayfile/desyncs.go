package replayfile

import "github.com/tandem/tandem"

// AddDesync adds an event's report to a list of at most maxReports. A file tells
// of a desync twice, so a report with evidence replaces the bare one before it.
func AddDesync(list []*tandem.DesyncReport, report *tandem.DesyncReport, maxReports int) []*tandem.DesyncReport {
	for i, known := range list {
		if known.Frame == report.Frame && known.Peer == report.Peer && len(known.Differences) == 0 {
			list[i] = report
			return list
		}
	}
	if len(list) < maxReports {
		list = append(list, report)
	}
	return list
}
