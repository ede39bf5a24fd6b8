//go:build slurm

package scripts

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roamcheck/roamcheck/checker"
)

// A campaign is one use of the script, with 4 shards.
type campaign struct {
	*testing.T
	folder       string
	array, merge int
}

func submit(t *testing.T, program string, args ...string) campaign {
	c := campaign{T: t, folder: filepath.Join(t.TempDir(), "it's 100%a $night")}
	out := run(t, "./slurm.sh", append([]string{"4", c.folder, program}, args...)...)
	must(fmt.Sscanf(out, "shards: job %d\nmerge: job %d", &c.array, &c.merge))
	return c
}

func (c campaign) task(shard int) string { return fmt.Sprintf("%d_%d", c.array, shard) }

// field returns something that Slurm knows of a job.
func (c campaign) field(job, name string) string {
	return regexp.MustCompile(`\b` + name + `=(\S+)`).FindStringSubmatch(run(c.T, "scontrol", "show", "job", job))[1]
}

// process waits until a shard's program is at work, and returns its id.
func (c campaign) process(shard int) (pid int) {
	await(c.T, "shard "+c.task(shard), func() bool {
		for _, path := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
			line, _ := os.ReadFile(path)
			if strings.HasPrefix(string(line), c.folder) && strings.Contains(string(line), fmt.Sprintf("--shard\x00%d/4", shard)) {
				pid = must(strconv.Atoi(filepath.Base(filepath.Dir(path))))
				stat, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "stat"))
				const userTime, enough = 13, 10 // in hundredths of a second
				fields := strings.Fields(string(stat))
				return len(fields) > userTime && must(strconv.Atoi(fields[userTime])) >= enough
			}
		}
		return false
	})
	return pid
}

// end waits for the merge job, and returns its log.
func (c campaign) end(status int) string {
	await(c.T, "the merge", func() bool { return run(c.T, "squeue", "--noheader") == "" })
	log := string(must(os.ReadFile(filepath.Join(c.folder, "logs", "merge.log"))))
	if got := c.field(strconv.Itoa(c.merge), "ExitCode"); got != fmt.Sprint(status, ":0") {
		c.Fatalf("the merge ended with %s, want %d:\n%s", got, status, log)
	}
	return log
}

func results(data []byte) []*checker.Result {
	var report struct{ Results []*checker.Result }
	if err := json.Unmarshal(data, &report); err != nil {
		panic(err)
	}
	return report.Results
}

// wantAsOneRun compares the merged results with those of the unsharded command, and replays their traces.
func (c campaign) wantAsOneRun(program string, args []string, ignore ...string) {
	out, _ := exec.Command(program, append(args, "--json", "--out", c.TempDir())...).Output()
	merged := results(must(os.ReadFile(filepath.Join(c.folder, "report.json"))))
	if diff := cmp.Diff(results(out), merged, cmpopts.IgnoreFields(checker.Result{}, "Seconds"), cmpopts.IgnoreFields(checker.Finding{}, ignore...)); diff != "" {
		c.Errorf("-one run +merged:\n%s", diff)
	}
	for _, r := range merged {
		c.Logf("%s %s: %s, %s", r.Mode, r.Model, r.Verdict, r.Coverage())
		for _, f := range r.Properties {
			if f.Verdict == checker.Violated {
				replay := exec.Command(program, "replay", filepath.Join(c.folder, f.Path))
				if out, _ := replay.CombinedOutput(); replay.ProcessState.ExitCode() != 1 {
					c.Errorf("the trace of %s does not replay:\n%s", f.Name, out)
				}
			}
		}
	}
}

func (c campaign) wantRestarted(shard int) {
	if got := c.field(c.task(shard), "Restarts"); got != "1" {
		c.Errorf("shard %d was restarted %s times, want once", shard, got)
	}
}

func TestSlurm(t *testing.T) {
	program := filepath.Join(t.TempDir(), "roamcheck")
	run(t, "go", "build", "-o", program, "../cmd/roamcheck")
	startCluster(t)

	t.Run("a shard is killed after it saved a trace", func(t *testing.T) {
		args := []string{"verify", "two-phase-commit", "ring-hosts/idle-host", "tracking-tree", "--runs", "1000"}
		c := submit(t, program, args...)
		await(t, "a trace", func() bool { return len(must(os.ReadDir(filepath.Join(c.folder, "shards")))) > 0 })
		if err := syscall.Kill(c.process(2), syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		c.end(1)
		c.wantRestarted(2)
		c.wantAsOneRun(program, args, "Path")
	})

	t.Run("Slurm requeues a shard of a failing campaign", func(t *testing.T) {
		args := []string{"fuzz", "tracking-tree", "--set", "nodes=8", "--set", "node-failures=1", "--runs", "2000", "--keep-going"}
		c := submit(t, program, args...)
		c.process(3)
		run(t, "scontrol", "requeue", c.task(3))
		c.end(1)
		c.wantRestarted(3)
		c.wantAsOneRun(program, args, "Path", "Length", "Reason") // another shard's trace may be shorter
	})

	t.Run("a shard is cancelled", func(t *testing.T) {
		c := submit(t, program, "fuzz", "tracking-tree", "--runs", "1000")
		c.process(4)
		run(t, "scancel", c.task(4))
		if log := c.end(3); !strings.Contains(log, "shard 4/4 was cut short") {
			t.Errorf("the shard is not named:\n%s", log)
		}
	})
}
