import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * A tdarena bot. Edit {@code choose}; the rest speaks the protocol.
 * Standard output is for replies. To debug, print to System.err: that goes to the bot's log.
 */
public class Bot {
    /**
     * Returns one of {@code legal}.
     *
     * @param view  what you can see; each game's page describes it. See Json for how to read it:
     *              {@code view.get("scores").at(0).integer()}
     * @param rng   your dice; use no others, and a match can be played again exactly
     * @param start the message that began the match, with game, rules, players, your seat and
     *              your params for this match:
     *              {@code start.get("params").get("risk").numberOr(0.5)}
     * @param act   the whole request, with the events since your last move and the ms you may take
     */
    static String choose(Json view, List<String> legal, Random rng, Json start, Json act) {
        List<String> moves = new ArrayList<>(legal);
        moves.remove("resign");
        return moves.isEmpty() ? legal.get(0) : moves.get(rng.nextInt(moves.size()));
    }

    public static void main(String[] args) throws IOException {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        Json start = Json.NULL;
        Random rng = new Random(0);
        for (String line; (line = input.readLine()) != null; ) {
            if (line.trim().isEmpty()) continue;
            Json message = Json.parse(line);
            String type = message.get("type").text();
            if (type.equals("start")) {
                start = message;
                rng = new Random(message.get("seed").integer());
            }
            // The one rule: a message that has an id gets one line back with the same id.
            if (message.get("id").isNull()) continue;
            StringBuilder reply = new StringBuilder("{\"id\":");
            reply.append((long) message.get("id").number());
            if (type.equals("hello")) {
                // Params then come with each "start", and may differ from match to match.
                reply.append(",\"live_params\":true");
            } else if (type.equals("act")) {
                List<String> legal = new ArrayList<>();
                for (Json move : message.get("legal").items()) legal.add(move.text());
                String move = choose(message.get("view"), legal, rng, start, message);
                reply.append(",\"move\":").append(Json.quote(move));
                // To send an evaluation, use the next line with a number of yours: 0 is level.
                // reply.append(",\"eval\":").append(25);
            }
            System.out.println(reply.append('}'));
            System.out.flush();
        }
    }
}
