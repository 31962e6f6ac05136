package workspace

import (
	"fmt"
	"os/exec"
	"testing"
	"time"
)

// turn gathers one turn's evidence after an edit, and returns how long that took.
func (f *fixture) turn(b *testing.B, edit string) time.Duration {
	b.StopTimer()
	f.sh(edit)
	b.StartTimer()
	begun := time.Now()
	if c := f.changes("finish PLAN.md", "make test"); len(c.Edited) == 0 {
		b.Fatal("the edit was missed")
	}
	return time.Since(begun)
}

// BenchmarkTurn sets Mark plus Changes against a plain "git status". The ratio
// of-allowed is their time over twice git's plus 100 ms, and should stay below 1.
func BenchmarkTurn(b *testing.B) {
	for _, folders := range []int{1, 500} {
		b.Run(fmt.Sprint(folders*100, " files"), func(b *testing.B) {
			// An index no newer than its files would make git read them all again.
			f := newRepository(b, fmt.Sprintf(`git config gc.auto 0; seq 99 >PLAN.md
				for d in $(seq %d); do mkdir d$d; for i in $(seq 100); do echo $i >d$d/f$i; done; done
				find PLAN.md d* -type f | xargs touch -t 200101010000`, folders))
			begun := time.Now()
			f.begin("finish PLAN.md")
			begin := time.Since(begun)
			f.sh("echo x >>d1/f9; " + commitAll + "work")
			var ours, gits time.Duration
			for b.Loop() {
				ours += f.turn(b, "echo x | tee -a PLAN.md d1/f1 d1/f2 d1/new")
				b.StopTimer()
				status := exec.Command("git", "--no-optional-locks", "status")
				status.Dir, status.Env = f.dir, f.env
				begun := time.Now()
				if err := status.Run(); err != nil {
					b.Fatal(err)
				}
				gits += time.Since(begun)
				b.StartTimer()
			}
			b.ReportMetric(begin.Seconds()*1000, "begin-ms")
			b.ReportMetric(gits.Seconds()*1000/float64(b.N), "git-status-ms")
			b.ReportMetric(float64(ours)/float64(gits), "x-git-status")
			b.ReportMetric(float64(ours)/float64(2*gits+time.Duration(b.N)*100*time.Millisecond), "of-allowed")
		})
	}
}

// BenchmarkChangedFileSize shows in B/op that memory does not follow a file's size.
func BenchmarkChangedFileSize(b *testing.B) {
	for _, mebibytes := range []int{1, 16, 1024} {
		b.Run(fmt.Sprint(mebibytes, " MiB"), func(b *testing.B) {
			f := newRepository(b, "echo 1 >big")
			f.begin("")
			f.sh(fmt.Sprintf("dd if=/dev/zero of=big bs=1 count=1 seek=%d", mebibytes<<20))
			b.ReportAllocs()
			for b.Loop() {
				f.turn(b, "echo x >>big")
			}
		})
	}
}
