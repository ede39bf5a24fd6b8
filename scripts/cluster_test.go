//go:build slurm

package scripts

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// run returns a command's output, and fails the test if the command fails.
func run(t *testing.T, name string, args ...string) string {
	t.Helper()
	out, err := exec.Command(name, args...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", name, args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(3 * time.Minute); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// daemon runs a program until the test ends.
func daemon(t *testing.T, name string, args ...string) {
	var log strings.Builder
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = &log, &log
	cmd.WaitDelay = 10 * time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
		if t.Failed() {
			t.Logf("%s:\n%s", name, &log)
		}
	})
}

func freePort() int {
	l := must(net.Listen("tcp", "127.0.0.1:0"))
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

const slurmConf = `ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort=%d
SlurmdPort=%d
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={dir}/munge.socket,cred_expire=5
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/slurmd.pid
MailProg=/bin/true
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=ALL Default=YES
`

// startCluster starts a Slurm of one node, with its own key and ports, that listens on loopback only.
func startCluster(t *testing.T) {
	host := must(os.Hostname())
	for _, address := range must(net.LookupIP(host)) {
		if !address.IsLoopback() {
			t.Fatalf("Slurm listens at the host's name, and %s is %s, which is not loopback", host, address)
		}
	}
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	short, _, _ := strings.Cut(host, ".")
	conf := strings.NewReplacer("{host}", short, "{user}", must(user.Current()).Username, "{dir}", dir).Replace(fmt.Sprintf(slurmConf, freePort(), freePort()))
	if err := os.WriteFile(in("slurm.conf"), []byte(conf), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("SLURM_CONF", in("slurm.conf"))

	run(t, "mungekey", "--create", "--keyfile", in("munge.key"))
	daemon(t, "munged", "--foreground", "--force", "--key-file", in("munge.key"), "--socket", in("munge.socket"),
		"--pid-file", in("munge.pid"), "--seed-file", in("munge.seed"))
	await(t, "munged", func() bool { return exec.Command("munge", "--no-input", "--socket", in("munge.socket")).Run() == nil })
	daemon(t, "slurmctld", "-D")
	daemon(t, "slurmd", "-D")
	await(t, "an idle node", func() bool {
		state, _ := exec.Command("sinfo", "--noheader", "--format", "%t").Output()
		return string(state) == "idle\n"
	})
	t.Cleanup(func() {
		run(t, "scancel", "--partition", "test")
		await(t, "the jobs to end", func() bool { return run(t, "squeue", "--noheader") == "" })
	})
}
