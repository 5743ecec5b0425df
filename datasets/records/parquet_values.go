package records

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// A converter turns a stored value that is not null into what JSON would hold.
type converter = func(parquet.Value) Value

func converterOf(t parquet.Type) converter {
	annotation := t.LogicalType()
	if annotation == nil {
		return plainValue
	}
	switch a := annotation.Value.(type) {
	case *format.NullType:
		return func(parquet.Value) Value { return Value{Kind: Null} }
	case *format.IntType:
		if !a.IsSigned {
			return unsignedValue
		}
	case *format.DecimalType:
		return func(v parquet.Value) Value { return decimalValue(v, a.Scale) }
	case *format.Float16Type:
		return halfFloatValue
	case *format.DateType:
		return func(v parquet.Value) Value { return textValue(timeText(sinceEpoch(whole(v)*24*60*60, time.Second))) }
	case *format.TimeType:
		return func(v parquet.Value) Value {
			return textValue(sinceEpoch(whole(v), a.Unit.Value.Duration()).Format(clockLayout))
		}
	case *format.TimestampType:
		return func(v parquet.Value) Value {
			moment := sinceEpoch(whole(v), a.Unit.Value.Duration())
			if a.IsAdjustedToUTC {
				return textValue(moment.Format(time.RFC3339Nano))
			}
			return textValue(timeText(moment))
		}
	case *format.UUIDType:
		return func(v parquet.Value) Value {
			b := v.ByteArray()
			return textValue(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:]))
		}
	}
	return plainValue
}

func plainValue(v parquet.Value) Value {
	switch v.Kind() {
	case parquet.Boolean:
		return Value{Kind: Bool, Text: strconv.FormatBool(v.Boolean())}
	case parquet.Int32, parquet.Int64:
		return Value{Kind: Number, Text: strconv.FormatInt(whole(v), 10)}
	case parquet.Float:
		return floatValue(float64(v.Float()), 32, 1<<24)
	case parquet.Double:
		return floatValue(v.Double(), 64, 1<<53)
	case parquet.Int96: // Spark's timestamp: the nanoseconds of a Julian day
		const epochDay = 2440588
		parts := v.Int96()
		return textValue(timeText(time.Unix((int64(parts[2])-epochDay)*24*60*60, int64(parts[1])<<32|int64(parts[0])).UTC()))
	}
	if !utf8.Valid(v.ByteArray()) {
		return Value{Kind: Binary}
	}
	return textValue(string(v.ByteArray()))
}

func textValue(text string) Value { return Value{Kind: String, Text: text} }

func whole(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedValue(v parquet.Value) Value {
	if v.Kind() == parquet.Int32 {
		return Value{Kind: Number, Text: strconv.FormatUint(uint64(v.Uint32()), 10)}
	}
	return Value{Kind: Number, Text: strconv.FormatUint(v.Uint64(), 10)}
}

// floatValue reads NaN as null, as the reader of JSON does.
func floatValue(x float64, bits int, exact float64) Value {
	if math.IsNaN(x) {
		return Value{Kind: Null}
	}
	return Value{Kind: Number, Text: floatText(x, bits, exact)}
}

// halfFloatValue reads a sign, five bits of exponent and ten of fraction.
func halfFloatValue(v parquet.Value) Value {
	b := v.ByteArray()
	exponent, fraction := int(b[1]>>2&0x1f), float64(int(b[1]&3)<<8|int(b[0]))
	x := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		x = math.Ldexp(fraction, -24)
	case exponent == 0x1f && fraction == 0:
		x = math.Inf(1)
	case exponent == 0x1f:
		x = math.NaN()
	}
	if b[1]&0x80 != 0 {
		x = -x
	}
	return floatValue(x, 32, 1<<11)
}

// decimalValue reads a whole number, in two's complement, of which the last digits are decimals.
func decimalValue(v parquet.Value, decimals int32) Value {
	const mostDigits = 76 // those of Arrow's widest decimal
	isBytes := v.Kind() == parquet.ByteArray || v.Kind() == parquet.FixedLenByteArray
	if decimals < 0 || decimals > mostDigits || isBytes && len(v.ByteArray()) > mostDigits {
		return Value{Kind: Binary}
	}
	digits := big.NewInt(whole(v))
	if isBytes {
		b := v.ByteArray()
		digits.SetBytes(b)
		if len(b) > 0 && b[0]&0x80 != 0 {
			digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(b))))
		}
	}
	unit := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(decimals)), nil)
	return Value{Kind: Number, Text: new(big.Rat).SetFrac(digits, unit).FloatString(int(decimals))}
}

func sinceEpoch(count int64, unit time.Duration) time.Time {
	perSecond := int64(time.Second / unit)
	return time.Unix(count/perSecond, count%perSecond*int64(unit)).UTC()
}
