package release

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
)

// maxUnpacked bounds a record's JSON. A megabyte of gzip, which is all that a Secret holds, comes to
// about 20 MB for a real chart, and to a gigabyte if it is made to.
const maxUnpacked = 256 << 20

var gzipMagic = []byte{0x1f, 0x8b, 0x08}

// unpack undoes Helm's base64 and gzip. The earliest records are not compressed.
func unpack(stored []byte) ([]byte, error) {
	packed, err := base64.StdEncoding.AppendDecode(nil, stored)
	if err != nil {
		return nil, errors.New("it is not base64")
	}
	if !bytes.HasPrefix(packed, gzipMagic) {
		return packed, nil
	}
	// Measuring first costs a second pass, but no memory when the answer is no.
	size, err := inflate(io.Discard, packed)
	if err != nil {
		return nil, errors.New("its compressed data is damaged")
	}
	if size > maxUnpacked {
		return nil, fmt.Errorf("it unpacks to more than the limit of %d MiB", maxUnpacked>>20)
	}
	raw := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	_, err = inflate(raw, packed)
	return raw.Bytes(), err
}

func inflate(to io.Writer, packed []byte) (int64, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return 0, err
	}
	return io.Copy(to, io.LimitReader(reader, maxUnpacked+1))
}

// pack compresses as hard as Helm does, so that a record that only just fitted still does.
func pack(raw []byte) ([]byte, error) {
	packed, err := compress(raw, gzip.BestCompression)
	return base64.StdEncoding.AppendEncode(nil, packed), err
}

func compress(raw []byte, level int) ([]byte, error) {
	var packed bytes.Buffer
	writer, err := gzip.NewWriterLevel(&packed, level)
	if err != nil {
		return nil, err
	}
	_, err = writer.Write(raw)
	err = errors.Join(err, writer.Close())
	return packed.Bytes(), err
}
