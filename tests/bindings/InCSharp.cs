// The driver for C# (conformance.py), and a game that records.
using System;
using System.Linq;
using Tickline;

static class InCSharp
{
    static void Print(params object[] values) => Console.WriteLine(string.Join("|", values.Select(value => $"{value}")));

    static void Print(Position at) =>
        Print(at.Epoch, at.SessionUs, at.Frame, at.RecordedFrame, at.NextFrame, at.MatchUs, at.LogicUs,
              at.Utc?.ToString("yyyy-MM-ddTHH:mm:ss.ffffffZ"), at.Phase.ToString().ToLower(), at.Paused, at.Superseded,
              at.RecordedUs, at.Period, at.ElapsedUs, at.HudUs, at.HudLabel);

    // Each line is a clock, a value, an epoch or a period, and whether to snap.
    static void Seek(Timeline match, string[] words)
    {
        long value = long.Parse(words[1]);
        try {
            Print(words[0] == "elapsed" ? match.SeekPeriod(words[2], value)
                  : words[0] == "hud" ? match.SeekHud(value, words[2])
                  : match.Seek((Clock)Enum.Parse(typeof(Clock), words[0], true), value,
                               words[2] == "" ? (long?)null : long.Parse(words[2]), words[3] == "True"));
        } catch (TicklineException error) {
            Print(error.Code);
        }
    }

    static void Answer(string path)
    {
        using (var match = Timeline.Open(System.IO.File.ReadAllBytes(path))) {
            for (string line; (line = Console.ReadLine()) != null;) Seek(match, line.Split('|'));
            foreach (var span in match.Spans().Concat(match.Marks()).Concat(match.Periods())) {
                Print(span.Label, span.LengthUs);
                Print(span.Start);
            }
            Durations all = match.Durations();
            Print(all.MatchUs, all.PlayedUs, all.UnrecordedUs, all.SupersededUs, all.PausedUs, all.LobbyUs, all.PostUs,
                  all.RecordedUs, all.LogicUs, all.OutageUs, all.WallUs);
        }
    }

    static long Allocated(Recorder room, ClientClock clock, long first)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (long frame = first; frame < first + 400; frame++) {
            room.Frame(frame);
            room.Hud(90000000, HudRuns.Still, label: "bömb");
            clock.Draw(0);
        }
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }

    static void Record(string url)
    {
        Pool pool = Pool.Open("spool", new PoolOptions { Url = url });
        Recorder room = pool.Recorder("room", new RecorderOptions { TickRate = 60 });
        var clock = new ClientClock(leadUs: 7);
        room.Tag("map", "Überlauf");
        room.Start();
        room.Period("round 1");
        Allocated(room, clock, 0);
        Print(Allocated(room, clock, 400));
        Print(room.Frame(5), room.Status().DropError.Code, pool.Status().Open);
        room.Pause("timeout");

        clock.Sent(0, 1);
        Snapshot snapshot = room.Snapshot();
        Print(clock.Reply(1000, room.Answer(1, room.Now())), clock.Snapshot(1000, snapshot), clock.Period, clock.HudLabel);
        Reading now = clock.Draw(2000);
        Print(now.MatchUs == snapshot.MatchUs, now.InputUs - now.ServerUs, now.Frame, now.HudUs, now.Phase, now.HudRuns);
        room.End();
        pool.Dispose();
        room.Close();
    }

    static void Main(string[] words)
    {
        if (words[0] == "record") Record(words[1]);
        else Answer(words[1]);
    }
}
