// The driver for C# (conformance.py), and a game that records.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using AOT;
using Tickline;

// As Unity has it.
namespace AOT { class MonoPInvokeCallbackAttribute : Attribute { public MonoPInvokeCallbackAttribute(Type type) { } } }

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

    // The driver for the pool (recording.py).
    static bool Call(Recorder room, string[] words)
    {
        switch (words[0]) {
        case "frame": return room.Frame(long.Parse(words[1]));
        case "tag": return room.Tag(words[1], words[2]);
        case "new_epoch": return room.NewEpoch();
        case "set_tick_rate": return room.SetTickRate(double.Parse(words[1]));
        case "restore": return room.Restore(long.Parse(words[1]), words[2]);
        case "restore_to_frame": return room.RestoreToFrame(long.Parse(words[1]), long.Parse(words[2]), words[3]);
        case "restore_to_period": return room.RestoreToPeriod(words[1], words[2]);
        case "hud":
            return room.Hud(long.Parse(words[1]), (HudRuns)Enum.Parse(typeof(HudRuns), words[2], true),
                            (HudBy)Enum.Parse(typeof(HudBy), words[3], true), words[4]);
        default:
            var flags = BindingFlags.IgnoreCase | BindingFlags.Public | BindingFlags.Instance;
            return (bool)typeof(Recorder).GetMethod(words[0], flags).Invoke(room, new object[] { words[1] });
        }
    }

    static void Follow(string url)
    {
        Pool pool = Pool.Open("spool", new PoolOptions { Url = url, Token = "secret", CloseWaitMs = 2000 });
        Recorder room = null;
        for (string line; (line = Console.ReadLine()) != null;) {
            room = room ?? pool.Recorder("room", new RecorderOptions { TickRate = 60 });
            string[] words = line.Split('|').Select(word => word == "" ? null : word).ToArray();
            Print(Call(room, words) ? "ok" : room.Status().DropError.Code);
        }
        room?.Close();
        try {
            pool.Close();
            Print("ok");
        } catch (TicklineException error) {
            Print(error.Code);
        }
    }

    static IEnumerable<int> Offsets(Type type, int start) =>
        type.GetFields(BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.Instance).SelectMany(field => {
            int at = start + (int)Marshal.OffsetOf(type, field.Name);
            Type inner = field.FieldType;
            return inner.IsValueType && !inner.IsPrimitive && !inner.IsEnum ? Offsets(inner, at) : new[] { at };
        });

    [MonoPInvokeCallback(typeof(Action))]
    static void PrintLayouts()
    {
        foreach (Type type in typeof(Timeline).Assembly.GetTypes()) {
            if (type.Namespace == "Tickline" && type.IsValueType && !type.IsEnum)
                Print(type.Name, string.Join("|", Offsets(type, 0)), Marshal.SizeOf(type));
        }
    }

    static void Main(string[] words)
    {
        if (words[0] == "record") Record(words[1]);
        else if (words[0] == "follow") Follow(words[1]);
        else if (words[0] == "layouts") PrintLayouts();
        else Answer(words[1]);
    }
}
