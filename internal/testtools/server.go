package testtools

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"
)

// serve starts a server that lasts as long as the test, and waits until it is ready. Its log goes into a folder.
func serve(t testing.TB, server *exec.Cmd, dir string, isReady func() bool) {
	t.Helper()
	log := Must(os.Create(filepath.Join(dir, "log")))
	defer log.Close()
	server.Stdout, server.Stderr = log, log
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() { _ = server.Wait(); close(ended) }()
	t.Cleanup(func() {
		// An interrupt does not wait for clients to leave.
		if server.Process.Signal(os.Interrupt) != nil {
			_ = server.Process.Kill()
		}
		<-ended
	})
	for !isReady() {
		select {
		case <-ended:
			t.Fatalf("%s did not start:\n%s", server.Path, Must(os.ReadFile(log.Name())))
		case <-time.After(20 * time.Millisecond):
		}
	}
}

// FreePort returns one on which nothing listens at 127.0.0.1.
func FreePort(t testing.TB) string {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// S3 starts a MinIO server that has an empty bucket called "winnow", and returns the variables that lead to it.
func S3(t testing.TB) []string {
	t.Helper()
	program, dir, address := System(t, "minio"), t.TempDir(), "127.0.0.1:"+FreePort(t)
	if err := os.MkdirAll(filepath.Join(dir, "data", "winnow"), 0o777); err != nil {
		t.Fatal(err)
	}
	server := exec.Command(program, "server", "--quiet", "--address", address, filepath.Join(dir, "data"))
	server.Env = []string{"HOME=" + dir, "MINIO_ROOT_USER=winnow", "MINIO_ROOT_PASSWORD=winnow-secret", "MINIO_UPDATE=off", "MINIO_BROWSER=off", "MINIO_CI_CD=on"}
	serve(t, server, dir, func() bool {
		answer, err := http.Get("http://" + address + "/minio/health/cluster")
		return err == nil && answer.Body.Close() == nil && answer.StatusCode == http.StatusOK
	})
	return []string{"AWS_ENDPOINT_URL=http://" + address, "AWS_ACCESS_KEY_ID=winnow", "AWS_SECRET_ACCESS_KEY=winnow-secret"}
}
