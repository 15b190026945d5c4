import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * A small JSON reader for the arena's messages. You should not need to change it.
 * What is missing, or of another kind, reads as null, zero or empty, so calls can be chained.
 */
final class Json {
    static final Json NULL = new Json(null);

    private final Object value;

    private Json(Object value) { this.value = value; }

    boolean isNull() { return value == null; }
    boolean bool() { return Boolean.TRUE.equals(value); }
    double number() { return value instanceof Double ? (Double) value : 0; }
    double numberOr(double otherwise) { return isNull() ? otherwise : number(); }
    int integer() { return (int) number(); }
    String text() { return value instanceof String ? (String) value : ""; }
    Json get(String key) { return members().getOrDefault(key, NULL); }
    Json at(int index) { return index >= 0 && index < items().size() ? items().get(index) : NULL; }

    @SuppressWarnings("unchecked")
    List<Json> items() {
        return value instanceof List ? (List<Json>) value : Collections.emptyList();
    }

    @SuppressWarnings("unchecked")
    Map<String, Json> members() {
        return value instanceof Map ? (Map<String, Json>) value : Collections.emptyMap();
    }

    @Override
    public String toString() { return String.valueOf(value); }

    /** Throws if the line is not JSON. */
    static Json parse(String line) { return new Reader(line).value(); }

    /** The text as a JSON string, in ASCII, so that it survives any encoding of the output. */
    static String quote(String text) {
        StringBuilder quoted = new StringBuilder("\"");
        for (char c : text.toCharArray()) {
            if (c < ' ' || c > '~' || c == '"' || c == '\\') {
                quoted.append(String.format("\\u%04x", (int) c));
            } else {
                quoted.append(c);
            }
        }
        return quoted.append('"').toString();
    }

    private static final class Reader {
        private final String line;
        private int at;

        Reader(String line) { this.line = line; }

        Json value() {
            if (take("\"")) return new Json(string());
            if (take("{")) return object();
            if (take("[")) return array();
            if (take("true")) return new Json(true);
            if (take("false")) return new Json(false);
            if (take("null")) return NULL;
            int from = at;
            while (at < line.length() && "+-.0123456789eE".indexOf(line.charAt(at)) >= 0) at++;
            return new Json(Double.valueOf(line.substring(from, at)));
        }

        private Json object() {
            Map<String, Json> members = new LinkedHashMap<>();
            while (!take("}")) {
                if (!members.isEmpty()) expect(",");
                expect("\"");
                String key = string();
                expect(":");
                members.put(key, value());
            }
            return new Json(members);
        }

        private Json array() {
            List<Json> items = new ArrayList<>();
            while (!take("]")) {
                if (!items.isEmpty()) expect(",");
                items.add(value());
            }
            return new Json(items);
        }

        /** The opening quote has been taken. */
        private String string() {
            StringBuilder text = new StringBuilder();
            for (char c; (c = line.charAt(at++)) != '"'; ) {
                if (c != '\\') {
                    text.append(c);
                } else if ((c = line.charAt(at++)) == 'u') {
                    text.append((char) Integer.parseInt(line.substring(at, at + 4), 16));
                    at += 4;
                } else {
                    int escape = "bfnrt".indexOf(c);
                    text.append(escape < 0 ? c : "\b\f\n\r\t".charAt(escape));
                }
            }
            return text.toString();
        }

        /** Steps over white space, and then over the word if it comes next. */
        private boolean take(String word) {
            while (at < line.length() && line.charAt(at) <= ' ') at++;
            if (!line.startsWith(word, at)) return false;
            at += word.length();
            return true;
        }

        private void expect(String word) {
            if (!take(word)) throw new IllegalArgumentException("no " + word + " at column " + at);
        }
    }
}
