package tokens

import "testing"

// The counts are tiktoken's, with the vocabularies cl100k_base and o200k_base.
func TestBoundsHoldInEveryScript(t *testing.T) {
	for _, c := range []struct {
		text          string
		cl100k, o200k int
	}{
		{"The mayor said that 45,000 homes lost power on 3 March.", 16, 16},
		{"Die Bürgermeisterin bestreitet die Hochwasserschutzmaßnahmen.", 21, 13},
		{"Prezydent miasta zaprzeczył, że wodociągi są skażone.", 21, 19},
		{"Мэр заявил, что мост закрыт с понедельника.", 21, 13},
		{"Ο δήμαρχος είπε ότι η γέφυρα έκλεισε.", 35, 16},
		{"قال رئيس البلدية إن الجسر مغلق منذ يوم الاثنين.", 34, 13},
		{"महापौर ने कहा कि पुल सोमवार से बंद है।", 37, 12},
		{"ਮੇਅਰ ਨੇ ਕਿਹਾ ਕਿ ਪੁਲ ਸੋਮਵਾਰ ਤੋਂ ਬੰਦ ਹੈ।", 60, 18},
		{"பாலம் திங்கள் முதல் மூடப்பட்டுள்ளது என்று மேயர் கூறினார்.", 78, 17},
		{"వంతెన సోమవారం నుండి మూసివేయబడిందని మేయర్ చెప్పారు.", 89, 19},
		{"นายกเทศมนตรีกล่าวว่าสะพานปิดตั้งแต่วันจันทร์", 41, 18},
		{"시장은 월요일부터 다리가 폐쇄되었다고 말했다.", 27, 14},
		{"市长说这座桥从星期一起关闭。", 15, 11},
		{"SHARE THIS NOW!!! 🚨🚨🔥", 13, 10},
	} {
		if got := Estimate(c.text); got < max(c.cl100k, c.o200k) || got > 5*c.cl100k/2 {
			t.Errorf("Estimate(%q) = %d, where tokenizers count %d and %d", c.text, got, c.cl100k, c.o200k)
		}
		if got := AtLeast(c.text); got > min(c.cl100k, c.o200k) || got == 0 {
			t.Errorf("AtLeast(%q) = %d, where tokenizers count %d and %d", c.text, got, c.cl100k, c.o200k)
		}
	}
}
