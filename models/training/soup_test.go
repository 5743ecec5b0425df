package training_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/fault"
	"github.com/claimgrid/claimgrid/models/training"
	"github.com/claimgrid/claimgrid/models/training/internal/safetensors"
)

// A tensor is one of a test's, with values of a fixed-size type.
type tensor struct {
	name, dtype string
	values      any
}

func encode(tensors ...tensor) []byte {
	header, body := map[string]any{"__metadata__": map[string]string{"format": "pt"}}, []byte(nil)
	for _, t := range tensors {
		start := len(body)
		body, _ = binary.Append(body, binary.LittleEndian, t.values)
		width := map[string]int{"F64": 8, "I64": 8, "F32": 4, "F16": 2, "BF16": 2}[t.dtype]
		header[t.name] = map[string]any{"dtype": t.dtype, "shape": []int{(len(body) - start) / width}, "data_offsets": []int{start, len(body)}}
	}
	text, _ := json.Marshal(header)
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text, body)
}

func folder(t *testing.T, files map[string][]byte) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, data, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func model(t *testing.T, tensors ...tensor) string {
	return folder(t, map[string][]byte{"model.safetensors": encode(tensors...)})
}

// read fills values from a tensor of the model in dir.
func read(dir, name string, values any) error {
	f, err := safetensors.OpenFolder(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	data, err := io.ReadAll(f.Tensors[name].Reader())
	if err != nil {
		return err
	}
	return binary.Read(bytes.NewReader(data), binary.LittleEndian, values)
}

func TestMixAveragesEachTypeAcrossDifferentShards(t *testing.T) {
	ids := tensor{"ids", "I64", []int64{7, 8}}
	first := folder(t, map[string][]byte{
		"a.safetensors":                encode(tensor{"f16", "F16", []uint16{0x3c00}}, ids), // 1
		"b.safetensors":                encode(tensor{"f32", "F32", []float32{1, -4}}, tensor{"bf16", "BF16", []uint16{0x3f80}}),
		"model.safetensors.index.json": []byte(`{"weight_map": {"f16": "a.safetensors", "ids": "a.safetensors", "f32": "b.safetensors", "bf16": "b.safetensors"}}`),
		"tokenizer.json":               []byte("{}"), "pytorch_model.bin": []byte("stale"),
		"1_Pooling/config.json": []byte("mean"), ".git/old.bin": nil,
	})
	second := model(t, ids, tensor{"bf16", "BF16", []uint16{0x40a0}}, tensor{"f32", "F32", []float32{5, 8}}, tensor{"f16", "F16", []uint16{0x4500}}) // 5
	out := t.TempDir()
	if err := training.Mix(t.Context(), out, []string{first, second}, []float64{3, 1}); err != nil {
		t.Fatal(err)
	}
	var f32 [2]float32
	var f16, bf16 uint16
	var kept [2]int64
	for name, values := range map[string]any{"f32": &f32, "f16": &f16, "bf16": &bf16, "ids": &kept} {
		if err := read(out, name, values); err != nil {
			t.Fatal(err)
		}
	}
	if f32 != [2]float32{2, -1} || f16 != 0x4000 || bf16 != 0x4000 || kept != [2]int64{7, 8} {
		t.Errorf("got %v %#x %#x %v", f32, f16, bf16, kept)
	}
	if pooling, err := os.ReadFile(filepath.Join(out, "1_Pooling", "config.json")); string(pooling) != "mean" {
		t.Errorf("the subfolder has %q (%v)", pooling, err)
	}
	var names []string
	entries, _ := os.ReadDir(out)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if got := strings.Join(names, " "); got != "1_Pooling a.safetensors b.safetensors model.safetensors.index.json tokenizer.json" {
		t.Errorf("the soup's folder holds %s", got)
	}
}

func TestMixStreamsATensorLargerThanItsMemory(t *testing.T) {
	const n = 3<<20 + 1
	random, want := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	var dirs []string
	for range 3 {
		values := make([]float32, n)
		for i := range values {
			values[i] = float32(random.NormFloat64())
			want[i] += float64(values[i]) / 3
		}
		dirs = append(dirs, model(t, tensor{"w", "F32", values}))
	}
	out, got := t.TempDir(), make([]float32, n)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := training.Mix(t.Context(), out, dirs, []float64{1, 1, 1})
	runtime.ReadMemStats(&after)
	if err != nil || read(out, "w", got) != nil {
		t.Fatal(err)
	}
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > n*4/3 {
		t.Errorf("allocated %d bytes for models of %d", allocated, n*4)
	}
	for i := range want {
		if math.Abs(float64(got[i])-want[i]) > 1e-6 {
			t.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func TestMixRefusesByNameAndLeavesNothing(t *testing.T) {
	head, ids := tensor{"head", "F32", []float32{1, 2}}, tensor{"ids", "I64", []int64{1}}
	whole := encode(head, ids)
	for want, other := range map[string]string{
		`tensor "ids" is in`:           model(t, head),
		`tensor "more" is in`:          model(t, head, ids, tensor{"more", "F32", []float32{1}}),
		`tensor "head" is F32 [2] in`:  model(t, tensor{"head", "F32", []float32{1, 2, 3}}, ids),
		`but F16 [2] in`:               model(t, tensor{"head", "F16", []uint16{1, 2}}, ids),
		`tensor "ids" is of type I64`:  model(t, head, tensor{"ids", "I64", []int64{2}}),
		`the bytes of tensor "ids"`:    folder(t, map[string][]byte{"model.safetensors": whole[:len(whole)-1]}),
		"it ends within its header":    folder(t, map[string][]byte{"model.safetensors": []byte("version https://git-lfs")}),
		"do not fit its shape":         folder(t, map[string][]byte{"model.safetensors": bytes.Replace(whole, []byte("[2]"), []byte("[3]"), 1)}),
		"holds weights":                folder(t, map[string][]byte{"model.safetensors": whole, "2_Dense/model.safetensors": whole}),
		"has neither model.safetensor": folder(t, nil),
		"not a file of that folder":    folder(t, map[string][]byte{"model.safetensors.index.json": []byte(`{"weight_map": {"head": "../x"}}`)}),
		"the labels in config.json":    folder(t, map[string][]byte{"model.safetensors": whole, "config.json": []byte(`{"id2label": {"0": "Yes"}}`)}),
	} {
		parent := t.TempDir()
		err := training.Mix(t.Context(), filepath.Join(parent, "soup"), []string{model(t, head, ids), other}, []float64{1, 1})
		if left, _ := os.ReadDir(parent); !fault.IsInput(err) || !strings.Contains(err.Error(), want) || len(left) > 0 {
			t.Errorf("got %v and left %v, want %q", err, left, want)
		}
	}
	for _, weights := range [][]float64{{1}, {0, 0}, {-1, 2}, {math.NaN(), 1}} {
		if err := training.Mix(t.Context(), t.TempDir(), []string{model(t, head), model(t, head)}, weights); !fault.IsInput(err) {
			t.Errorf("weights %v: got %v", weights, err)
		}
	}
}
