package consumer_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"testing"
	"time"

	"dfoimport/internal/broker"
	"dfoimport/internal/servers"
	. "dfoimport/internal/testenv"
)

type certificate struct {
	*x509.Certificate
	key               *ecdsa.PrivateKey
	certFile, keyFile string
}

// issue makes a certificate for localhost or, with no issuer, an authority.
func issue(t *testing.T, name string, issuer *certificate) *certificate {
	t.Helper()
	c := &certificate{key: Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))(t), Certificate: &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, DNSNames: []string{"localhost"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		BasicConstraintsValid: true, IsCA: issuer == nil,
	}}
	if issuer == nil {
		issuer, c.KeyUsage = c, x509.KeyUsageCertSign
	}
	der := Must(x509.CreateCertificate(rand.Reader, c.Certificate, issuer.Certificate, &c.key.PublicKey, issuer.key))(t)
	c.Certificate = Must(x509.ParseCertificate(der))(t)
	write := func(kind string, content []byte) string {
		return WriteFile(t, t.TempDir(), name+".pem", string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: content})))
	}
	c.certFile, c.keyFile = write("CERTIFICATE", der), write("PRIVATE KEY", Must(x509.MarshalPKCS8PrivateKey(c.key))(t))
	return c
}

func TestTLSWithAPrivateCAAndAClientCertificate(t *testing.T) {
	t.Parallel()
	ca := issue(t, "ca", nil)
	server, client := issue(t, "server", ca), issue(t, "client", ca)
	address, port := servers.FreeAddress()
	b := BrokerOn(Own(servers.StartRabbitMQ(t.Context(), "listeners.ssl.1 = "+address, "ssl_options.cacertfile = "+ca.certFile,
		"ssl_options.certfile = "+server.certFile, "ssl_options.keyfile = "+server.keyFile,
		"ssl_options.verify = verify_peer", "ssl_options.fail_if_no_peer_cert = true"))(t))
	b.URL, b.TLS = "amqps://guest:guest@localhost:"+port, broker.TLS{CAFile: ca.certFile, CertFile: client.certFile, KeyFile: client.keyFile}
	f := newFixture(t, b)
	f.start("ready")
	f.publish(2, "")
	f.awaitJournal(2)

	b.TLS.CAFile = ""
	Fails(t, b.Connect(t.Context()), "unknown authority")
	b.TLS = broker.TLS{CAFile: ca.certFile}
	Fails(t, b.Connect(t.Context()))
}

func TestTheServerNameIsSent(t *testing.T) {
	t.Parallel()
	names := make(chan string, 1)
	listener := Must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		names <- hello.ServerName
		return nil, net.ErrClosed
	}}))(t)
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			_, _ = conn.Read(make([]byte, 1))
			_ = conn.Close()
		}
	}()
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	for setting, want := range map[string]string{"": "localhost", "mq.example.org": "mq.example.org"} {
		Fails(t, broker.Broker{URL: "amqps://localhost:" + port, TLS: broker.TLS{ServerName: setting}}.Connect(t.Context()))
		Equal(t, "SNI", <-names, want)
	}
}
