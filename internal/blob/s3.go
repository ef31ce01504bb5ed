package blob

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	signing "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

// A bucket needs four calls, so it uses the SDK's signer alone. The whole SDK would
// lengthen the start of every command.
type bucket struct {
	url            *url.URL
	prefix, region string
	credentials    aws.Credentials
	signer         *signing.Signer
	client         *http.Client
}

func openBucket(place string, getenv func(string) string) (Store, error) {
	name, prefix, _ := strings.Cut(strings.TrimPrefix(place, "s3://"), "/")
	b := &bucket{
		prefix: strings.TrimPrefix(strings.Trim(prefix, "/")+"/", "/"), region: cmp.Or(getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		credentials: aws.Credentials{AccessKeyID: getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: getenv("AWS_SECRET_ACCESS_KEY"), SessionToken: getenv("AWS_SESSION_TOKEN")},
		signer:      signing.NewSigner(func(o *signing.SignerOptions) { o.DisableURIPathEscaping = true }),
	}
	if name == "" || !b.credentials.HasKeys() {
		return nil, errors.New("--blobs s3://BUCKET/PREFIX needs a bucket, AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	address := "https://" + name + ".s3." + b.region + ".amazonaws.com/"
	if endpoint := cmp.Or(getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL")); endpoint != "" {
		address = strings.TrimRight(endpoint, "/") + "/" + name + "/"
	}
	var err error
	if b.url, err = url.Parse(address); err != nil || b.url.Host == "" {
		return nil, fmt.Errorf("%q is not a bucket's address; check --blobs and AWS_ENDPOINT_URL", address)
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.MaxIdleConnsPerHost, transport.ResponseHeaderTimeout, transport.DisableCompression = 16, time.Minute, true
	b.client = &http.Client{Transport: transport, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	return b, nil
}

// tries is how often a call is made if the server or the network fails.
const tries = 3

// call returns the body of a successful answer.
func (b *bucket) call(ctx context.Context, method string, to *url.URL, span string, body []byte) (_ io.ReadCloser, err error) {
	sum := sha256.Sum256(body)
	for try := range tries {
		time.Sleep(time.Duration(try) * 200 * time.Millisecond)
		var request *http.Request
		if request, err = http.NewRequestWithContext(ctx, method, to.String(), bytes.NewReader(body)); err != nil {
			return nil, err
		}
		if request.Header.Set("X-Amz-Content-Sha256", hex.EncodeToString(sum[:])); span != "" {
			request.Header.Set("Range", span)
		}
		if err := b.signer.SignHTTP(ctx, b.credentials, request, hex.EncodeToString(sum[:]), "s3", b.region, time.Now()); err != nil {
			return nil, err
		}
		var answer *http.Response
		if answer, err = b.client.Do(request); err != nil {
			continue
		} else if answer.StatusCode < http.StatusMultipleChoices {
			return answer.Body, nil
		}
		var failure struct{ Code, Message string }
		_, _ = xml.NewDecoder(io.LimitReader(answer.Body, 1<<16)).Decode(&failure), answer.Body.Close()
		if failure.Code == "NoSuchKey" {
			return nil, fmt.Errorf("%s: %w", to, ErrAbsent)
		}
		err = fmt.Errorf("%s %s: %s %s %s; check the bucket, its region and the key's rights", method, to, answer.Status, failure.Code, failure.Message)
		if answer.StatusCode < http.StatusInternalServerError {
			break
		}
	}
	return nil, err
}

func (b *bucket) urlOf(key string) *url.URL { return b.url.JoinPath(b.prefix + key) }

func done(body io.ReadCloser, err error) error {
	if err != nil {
		return err
	}
	return body.Close()
}

func (b *bucket) Put(ctx context.Context, key string, data []byte) error {
	return done(b.call(ctx, http.MethodPut, b.urlOf(key), "", data))
}

func (b *bucket) Get(ctx context.Context, key string, offset, size int64) (io.ReadCloser, error) {
	switch {
	case size == 0:
		return http.NoBody, nil
	case size < 0:
		return b.call(ctx, http.MethodGet, b.urlOf(key), "", nil)
	}
	return b.call(ctx, http.MethodGet, b.urlOf(key), fmt.Sprintf("bytes=%d-%d", offset, offset+size-1), nil)
}

func (b *bucket) List(ctx context.Context, prefix string) (keys []string, err error) {
	to, query := *b.url, url.Values{"list-type": {"2"}, "prefix": {b.prefix + prefix}}
	for {
		to.RawQuery = query.Encode()
		body, err := b.call(ctx, http.MethodGet, &to, "", nil)
		if err != nil {
			return nil, err
		}
		var page struct {
			Keys []string `xml:"Contents>Key"`
			Next string   `xml:"NextContinuationToken"`
		}
		err = errors.Join(xml.NewDecoder(body).Decode(&page), body.Close())
		for _, key := range page.Keys {
			keys = append(keys, strings.TrimPrefix(key, b.prefix))
		}
		if query.Set("continuation-token", page.Next); err != nil || page.Next == "" {
			return keys, err
		}
	}
}

func (b *bucket) Delete(ctx context.Context, key string) error {
	if err := done(b.call(ctx, http.MethodDelete, b.urlOf(key), "", nil)); !errors.Is(err, ErrAbsent) {
		return err
	}
	return nil
}
