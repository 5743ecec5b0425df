package models_test

import (
	"encoding/base64"
	"encoding/hex"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/claimgrid/claimgrid/internal/scripted"
	"github.com/claimgrid/claimgrid/models"
)

// These tests only read addresses, and contact none.

func TestRealAddressesAreNotTakenForKeys(t *testing.T) {
	const account = "9f3b1c07d2e84a65b0c19e7f4d2a8c31"
	for _, address := range []string{
		"https://api.groq.com/openai/v1",
		"https://generativelanguage.googleapis.com/v1beta/openai/",
		"https://name.openai.azure.com/openai/deployments/gpt4omini20240718prod01",
		"https://name.services.ai.azure.com/api/projects/FactCheckProject2025Eu",
		"https://gateway.ai.cloudflare.com/v1/" + account + "/my-gateway/openai",
		"https://api.cloudflare.com/client/v4/accounts/" + account + "/ai/v1",
		"https://us-central1-aiplatform.googleapis.com/v1/projects/gen-lang-client-0123456789/locations/us-central1/endpoints/4812379461203876352",
		"https://api.runpod.ai/v2/vllm-x7k2m9q4w1z8p3/openai/v1",
		"https://api.scaleway.ai/3f2c8a1e-5b7d-4c90-a6e2-1d8f0b9c7a54/v1",
		"https://x7k2m9q4w1z8p3ab.us-east-1.aws.endpoints.huggingface.cloud/v1",
		"https://router.huggingface.co/hf-inference/models/meta-llama/Meta-Llama-3.1-405B-Instruct-FP8/v1",
		"https://dbc-a1b2.cloud.databricks.com/serving-endpoints",
		"https://ondemand.example.edu/rnode/gpu-node042.cluster.example.edu/48213/v1",
		"https://hub.example.edu/user/firstname.lastname/proxy/8080/v1",
		"https://lab.example.edu/Qwen3-235B-A22B-Instruct-2507-FP8/v1",
		"https://lab.example.edu/Mixtral-8x7B-Instruct-v0.1.Q4_K_M.gguf/v1",
		"https://lab.example.edu/DeepSeek-R1-Distill-Qwen-32B/v1",
		"https://lab.example.edu/llama31instruct8b/v1",
		"https://lab.example.edu/${A_VERY_LONG_NAME_OF_2_TOKENS}/key/${ANOTHERLONGVARIABLENAME2}/v1",
	} {
		if err := models.CheckKeyName(specOf(t, address, nil)); err != nil {
			t.Errorf("%s: %v", address, err)
		}
	}
}

func TestAKeyInAPathIsRefusedUnrepeated(t *testing.T) {
	for _, path := range []string{
		"sk-test-abcdefghijkl", "v1/pk-helicone-abcdefg-hijklmn", "models/hf_abcdefghijklmnopqrstuvwxyz", "eyJhbGciOiJIUzI1NiJ9.e30.abc",
		"9f3b1c07d2e84a65b0c19e7f4d2a8c31", "v1/9f3b1c07d2e84a65b0c19e7f4d2a8c31", "3f2c8a1e-5b7d-4c90-a6e2-1d8f0b9c7a54",
		"token/correct-horse-battery", "t=SECRETTOKEN1234567890", "bot123456:AAH4kq93Lm0Xw7Zp2Rt5Vb3N", "%58k29Rt5Vb3Np60Zq81",
	} {
		err := models.CheckKeyName(specOf(t, "https://gateway.invalid/"+path+"/v1", nil))
		if err == nil || strings.Contains(err.Error(), path[len(path)-8:]) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestRandomTokensAreRecognised(t *testing.T) {
	const draws = 2000
	random := rand.NewChaCha8([32]byte{})
	for name, spell := range map[string]func([]byte) string{"hex": hex.EncodeToString, "base64": base64.RawURLEncoding.EncodeToString} {
		for _, size := range []int{16, 32} {
			missed := 0
			for range draws {
				token := make([]byte, size)
				_, _ = random.Read(token)
				if models.CheckAddress(specOf(t, "https://gateway.invalid/"+spell(token)+"/v1", nil)) == nil {
					missed++
				}
			}
			t.Logf("%s of %d bytes: %d of %d missed", name, size, missed, draws)
			if missed > draws/20 {
				t.Errorf("%s of %d bytes: %d of %d missed", name, size, missed, draws)
			}
		}
	}
}

func TestAVariableStandsOnlyInAPath(t *testing.T) {
	for _, address := range []string{"${URL}", "https://${HOST}/v1", "https://a.invalid${REST}", "https://a.invalid:${PORT}/v1", "https://a.invalid/${no name}"} {
		if models.CheckSecrets(specOf(t, address, nil)) == nil {
			t.Errorf("%s was taken", address)
		}
	}
}

func TestALargeBatchOfEmbeddingsIsWithinTheLimit(t *testing.T) {
	const texts = 200
	vector := "[" + strings.Repeat("\n        -0.012345678901,", 4095) + "1]"
	body := `{"data": [` + strings.Repeat(`{"embedding": `+vector+`},`, texts-1) + `{"embedding": ` + vector + `}]}` // 20 MB
	m, server := serve(t, table{"batch_size": texts}, nil)
	server.OnEmbed(scripted.Always(scripted.Reply{Body: body}))
	request := models.EmbedRequest{}
	for i := range texts {
		request.Texts = append(request.Texts, strings.Repeat("a", i+1))
	}
	_, err := m.Embed(t.Context(), request)
	must(t, err)
	same(t, "requests", len(server.Requests()), 1)
}

func TestABaseURLThatEndsInARouteIsRefusedExceptInAReplay(t *testing.T) {
	for _, route := range []string{"/chat/completions", "/embeddings"} {
		spec := specOf(t, scripted.New(t, nil).URL+route+"/", nil)
		_, err := start(t, models.Options{Offline: true}).Model(spec)
		if err == nil || !strings.Contains(err.Error(), "remove "+route) {
			t.Errorf("%s: %v", route, err)
		}
		_, err = start(t, models.Options{Offline: true, Repeated: true}).Model(spec)
		must(t, err)
	}
}
