package wrap

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// helmLikeFlags has a flag of each shape that Helm has.
func helmLikeFlags() *pflag.FlagSet {
	flags := pflag.NewFlagSet("install", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolP("generate-name", "g", false, "generate the name")
	flags.BoolP("help", "h", false, "help")
	flags.StringP("namespace", "n", "", "namespace; see also\n--set nothing")
	flags.StringArray("set", nil, "set values")
	flags.String("name-template", "", "template")
	flags.String("dry-run", "", "simulate")
	flags.Lookup("dry-run").NoOptDefVal = "client"
	flags.Bool("a-flag-with-the-longest-name", false, "its description is the closest")
	flags.StringP("v", "v", "", "klog's")
	flags.Bool("atomic", false, "deprecated")
	flags.Lookup("v").Hidden, flags.Lookup("atomic").Hidden = true, true
	return flags
}

var helmLike = grammarOf(helmLikeFlags().FlagUsages())

// asPflagReads gives the flags, then the arguments.
func asPflagReads(words []string) ([]string, error) {
	flags := helmLikeFlags()
	var read []string
	err := flags.ParseAll(words, func(flag *pflag.Flag, value string) error {
		read = append(read, flag.Name+"="+value)
		return nil
	})
	return append(append(read, "--"), flags.Args()...), err
}

// FuzzParse holds that a line which Helm's flag parser takes is taken, with the same arguments, and is written back
// with the same meaning.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"shop chart", "-gnshop chart", "-gn shop chart", "-n=a -g=false -n= -", "--set --set --dry-run shop -- --set", "--set",
		"--dry-run=server --atomic shop -v 5 chart", "--a-flag-with-the-longest-name shop", "-x", "---", "--=", "--set= a",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		words := strings.Split(text, " ")
		line, err := helmLike.parse(words)
		want, refusal := asPflagReads(words)
		// pflag drops go test's own flags in silence.
		if refusal != nil || strings.Contains(text, "test.") {
			return
		}
		require.NoError(t, err)
		got, err := asPflagReads(line.words())
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestAMalformedLineIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"shop chart --set": "flag needs an argument: --set",
		"shop chart -gn":   "flag needs an argument: --namespace",
		"-gx chart":        "unknown shorthand flag: 'x' in -gx",
		"---set a":         "bad flag syntax",
	} {
		_, err := helmLike.parse(strings.Fields(text))
		assert.ErrorContains(t, err, want)
	}
}

func TestTheNameIsHelmsAndIsPinnedWhereItCouldVary(t *testing.T) {
	for _, tc := range []struct {
		verb                 Verb
		line, name, passedOn string
	}{
		{Install, "-n demo shop chart", "shop", "--namespace=demo -- shop chart"},
		{Install, "-g ./charts/web-1.2.3.tgz", "web-1-99", "-- web-1-99 ./charts/web-1.2.3.tgz"},
		{Install, ". --generate-name", "chart-99", "-- chart-99 ."},
		{Install, "oci://example.com/charts/web -g", "web-99", "-- web-99 oci://example.com/charts/web"},
		{Install, `chart -g --name-template={{"A"|lower}}`, "a", "-- a chart"},
		{Template, "chart -g", "release-name", "--generate-name -- chart"},
		{Upgrade, "shop chart", "shop", "-- shop chart"},

		// Helm refuses these, so they must reach it as they are.
		{Install, "shop chart -g", "shop", "--generate-name -- shop chart"},
		{Install, "chart -g -g=false", "", "--generate-name --generate-name=false -- chart"},
		{Install, "a b c", "", "-- a b c"},
		{Upgrade, "chart -g", "", "--generate-name -- chart"},
	} {
		t.Run(string(tc.verb)+" "+tc.line, func(t *testing.T) {
			line, err := helmLike.parse(strings.Fields(tc.line))
			require.NoError(t, err)
			name, err := line.pinName(tc.verb, time.Unix(99, 0))
			require.NoError(t, err)
			assert.Equal(t, tc.name, name)
			assert.Equal(t, tc.passedOn, strings.Join(line.words(), " "))
		})
	}
}

func TestABadNameTemplateIsNamed(t *testing.T) {
	line, err := helmLike.parse([]string{"chart", "--name-template={{nothing}}"})
	require.NoError(t, err)
	_, err = line.pinName(Install, time.Now())
	assert.ErrorContains(t, err, "--name-template")
}
