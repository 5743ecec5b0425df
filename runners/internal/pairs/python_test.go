//go:build python

package pairs_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

const birdsAndFish = `
task      = "verify"
metrics   = ["accuracy"]
baselines = false
[[dataset]]
name   = "zoo"
format = "table"
train  = "train.csv"
dev    = "dev.csv"
[models.base]
provider = "local"
model    = "./base"
[models.tuned]
from  = "base"
train = { epochs = 8, learning_rate = 0.005, choose_on = "train", best_by = "last" }
[[system]]
name   = "text"
method = "encoder"
model  = "tuned"
[[system]]
name            = "graph"
method          = "encoder"
model           = "tuned"
graph           = "triples.txt"
graph_aliases   = "aliases.txt"
graph_relations = "relations.txt"
graph_rate      = 0.003
`

// Every claim says that an animal flies, which is true of birds. Each animal is
// one of bird and fish, and eats the other, so its neighbours alone say nothing:
// the relation does. No animal of dev is in train.
func TestTheGraphBranchLearnsWhatOnlyTheGraphKnows(t *testing.T) {
	const train, dev = 160, 100
	chance := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("[PAD] [UNK] [CLS] [SEP] [MASK] flies it was seen bird fish is eats")
	files := map[string]string{
		"grid.toml": birdsAndFish, "train.csv": "claim,evidence,label\n", "dev.csv": "claim,evidence,label\n",
		"aliases.txt": "K0\tbird\nK1\tfish\n", "relations.txt": "P1\tis\nP2\teats\n",
	}
	for i, number := range chance.Perm(train + dev) {
		name, kind, split := fmt.Sprint("animal", number), i%2, "train.csv"
		if i >= train {
			split = "dev.csv"
		}
		words = append(words, name)
		files[split] += fmt.Sprintf("%s flies,it was seen,%s\n", name, []string{"True", "False"}[kind])
		files["aliases.txt"] += fmt.Sprintf("Q%d\t%s\n", number, name)
		files["triples.txt"] += fmt.Sprintf("Q%d\tP1\tK%d\nQ%[1]d\tP2\tK%[3]d\n", number, kind, 1-kind)
	}
	s := newStudy(t, files)
	s.writeEncoder("base", words, chance)

	s.run(0)
	graph, text := s.cell("graph").Metrics["accuracy"].Value, s.cell("text").Metrics["accuracy"].Value
	t.Logf("accuracy on held-out entities: %v with the graph, %v without", graph, text)
	if graph < 0.95 || text > 0.65 {
		t.Error("want at least 0.95 with the graph, and about chance without")
	}
	s.run(0, "--split", "train", "--only", "system=text")
	if learnt := s.cell("text").Metrics["accuracy"].Value; learnt < 0.8 {
		t.Errorf("the encoder alone has %v on its training rows, so its failure shows nothing", learnt)
	}
}

// writeEncoder saves a BERT of one small layer, with random weights.
func (s *study) writeEncoder(folder string, words []string, chance *rand.Rand) {
	const width = 32
	s.write(folder+"/vocab.txt", strings.Join(words, "\n")+"\n")
	s.write(folder+"/config.json", fmt.Sprintf(`{"model_type": "bert", "vocab_size": %d, "hidden_size": %d, "intermediate_size": %[2]d,
		"num_hidden_layers": 1, "num_attention_heads": 2, "max_position_embeddings": 16}`, len(words), width))
	header, data := map[string]any{}, []byte{}
	add := func(name string, mean, spread float64, shape ...int) {
		start, size := len(data), 1
		for _, n := range shape {
			size *= n
		}
		for range size {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(mean+spread*chance.NormFloat64())))
		}
		header["bert."+name] = map[string]any{"dtype": "F32", "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	add("embeddings.word_embeddings.weight", 0, 0.02, len(words), width)
	add("embeddings.position_embeddings.weight", 0, 0.02, 16, width)
	add("embeddings.token_type_embeddings.weight", 0, 0.02, 2, width)
	const layer = "encoder.layer.0."
	for _, name := range []string{"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense", "intermediate.dense", "output.dense"} {
		add(layer+name+".weight", 0, 0.1, width, width)
		add(layer+name+".bias", 0, 0, width)
	}
	for _, name := range []string{"embeddings", layer + "attention.output", layer + "output"} {
		add(name+".LayerNorm.weight", 1, 0, width)
		add(name+".LayerNorm.bias", 0, 0, width)
	}
	text, _ := json.Marshal(header)
	s.write(folder+"/model.safetensors", string(binary.LittleEndian.AppendUint64(nil, uint64(len(text))))+string(text)+string(data))
}
