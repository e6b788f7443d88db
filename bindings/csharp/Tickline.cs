// Tickline for C#, Unity and Godot. It calls the libraries tickline and tickline-recorder, whose headers say what each
// call does. Times are whole microseconds, and what is unknown is null.
// On Linux those need zlib and jansson (Debian's zlib1g and libjansson4), and libcurl4 to upload. The DLLs need nothing.
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

// The C library fills the private fields of the structs.
#pragma warning disable 169, 414, 649

namespace Tickline
{
    public enum Clock { Frame, Session, Utc, Match, Logic, Recorded }
    public enum Phase { Lobby, Play, Post }
    public enum HudRuns { AsBefore, Up, Down, Still }
    public enum HudBy { AsBefore, Time, Frames }
    public enum DiskState { Ok, Stalled, Failing }
    public enum UploadState { Off, Ok, Retrying, Stopped }

    /// <summary>Code is the HTTP API's, such as "not_recorded".</summary>
    public sealed class TicklineException : Exception
    {
        public readonly string Code;

        internal TicklineException(Failure failure) : base(Native.Text(failure.Detail))
        {
            Code = Native.Text(Native.tl_code_name(failure.Code));
        }
    }

    // The mapper

    public sealed class Position
    {
        public long Epoch, SessionUs, RecordedUs;
        public long? Frame, RecordedFrame, NextFrame, MatchUs, LogicUs, UtcUs, ElapsedUs, HudUs;
        public Phase Phase;
        public bool Paused, Superseded, Snapped;
        public string Period, HudLabel;
        public DateTimeOffset? Utc =>
            UtcUs == null ? (DateTimeOffset?)null : Native.Year1970.AddTicks(UtcUs.Value * 10);
    }

    /// <summary>A span, a pause or a period. A mark is one of no length.</summary>
    public sealed class Span
    {
        public string Label;
        public long LengthUs;
        public Position Start;
    }

    public struct Durations
    {
        public readonly long MatchUs, PlayedUs, UnrecordedUs, SupersededUs, PausedUs, LobbyUs, PostUs, RecordedUs;
        readonly long logic, outage, wall;
        public long? LogicUs => Native.Known(logic);
        public long? OutageUs => Native.Known(outage);
        public long? WallUs => Native.Known(wall);
    }

    /// <summary>One match. Any number of threads may ask it.</summary>
    public sealed class Timeline : SafeHandle
    {
        Timeline() : base(IntPtr.Zero, true) { }
        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.tl_timeline_free(handle);
            return true;
        }

        public static Timeline Open(string path) =>
            Native.Opened(Native.tl_timeline_open(Native.Bytes(path), out Failure failure), failure);

        public static Timeline Open(byte[] bytes) =>
            Native.Opened(Native.tl_timeline_from_bytes(bytes, (IntPtr)bytes.Length, out Failure failure), failure);

        public Durations Durations()
        {
            Native.tl_durations_sized(this, out Durations durations, Size<Durations>.Of);
            return durations;
        }

        public Position Seek(Clock clock, long value, long? epoch = null, bool snap = false) =>
            Found(Native.tl_seek_by(this, clock, value, epoch ?? -1, snap, out RawPosition at, Size<RawPosition>.Of,
                                    out Failure failure), at, failure);

        public Position SeekPeriod(string period, long elapsedUs = 0, bool snap = false) =>
            Found(Native.tl_seek_period_sized(this, Native.Bytes(period ?? ""), elapsedUs, snap, out RawPosition at,
                                              Size<RawPosition>.Of, out Failure failure), at, failure);

        public Position SeekHud(long hudUs, string period = null, string hudLabel = null) =>
            Found(Native.tl_seek_hud_sized(this, hudUs, Native.Bytes(period), Native.Bytes(hudLabel),
                                           out RawPosition at, Size<RawPosition>.Of, out Failure failure), at, failure);

        Position Found(bool ok, RawPosition at, Failure failure)
        {
            Native.Check(ok, failure);
            Position position = at.Copy();
            // The labels that were just copied lie inside the timeline.
            GC.KeepAlive(this);
            return position;
        }

        public List<Span> Spans() => Each<RawSpan>(Native.tl_each_span, span => span.Copy());
        public List<Span> Pauses() => Each<RawSpan>(Native.tl_each_pause, pause => pause.Copy());
        public List<Span> Marks() => Each<RawMark>(Native.tl_each_mark, mark => mark.Copy());
        /// <summary>A period's length is its play, without its pauses.</summary>
        public List<Span> Periods() => Each<RawPeriod>(Native.tl_visit_periods, period => period.Copy());

        List<Span> Each<Raw>(Native.Lister list, Func<Raw, Span> copy)
        {
            var spans = new List<Span>();
            Action<IntPtr> add = item => spans.Add(copy(Marshal.PtrToStructure<Raw>(item)));
            GCHandle context = GCHandle.Alloc(add);
            try {
                Native.Check(list(this, Visit, GCHandle.ToIntPtr(context), out Failure failure), failure);
                return spans;
            } finally {
                context.Free();
            }
        }

        // Unity's ahead-of-time compiler knows a callback by an attribute of this name. Being private, it cannot clash
        // with Unity's own.
        sealed class MonoPInvokeCallbackAttribute : Attribute { public MonoPInvokeCallbackAttribute(Type type) { } }

        [MonoPInvokeCallback(typeof(Native.Visitor))]
        static void Visit(IntPtr context, IntPtr item) => ((Action<IntPtr>)GCHandle.FromIntPtr(context).Target)(item);
    }

    // The recorder and the pool

    /// <summary>Zero and null mean the default. In a pool, leave those that the pool has.</summary>
    public sealed class RecorderOptions
    {
        public double TickRate;
        public string Url, Token, CaFile;
        public int FlushMs, CloseWaitMs, QueueFrames, QueueEvents;
        public long TickWindowUs;
        public bool Manual;
    }

    public sealed class PoolOptions
    {
        public string Url, Token, CaFile;
        public int FlushMs, CloseWaitMs, ResumeWithinMs;
        public bool Manual, RemoveSent;
        public long MostBytes;
    }

    public struct RecorderStatus
    {
        [MarshalAs(UnmanagedType.U1)] public readonly bool Recovered;
        public readonly long Epoch, Synced, Uploaded, DroppedFrames, DroppedEvents;
        public readonly DiskState Disk;
        public readonly UploadState Upload;
        readonly Failure disk, upload, drop;
        public readonly long MendedLabels;
        public TicklineException DiskError => disk.OrNull();
        public TicklineException UploadError => upload.OrNull();
        public TicklineException DropError => drop.OrNull();
    }

    public struct PoolStatus
    {
        public readonly long Open, Owed, Refused, Bytes;
        public readonly DiskState Disk;
        public readonly UploadState Upload;
        readonly Failure disk, upload, refusal;
        public readonly long Renamed;
        public TicklineException DiskError => disk.OrNull();
        public TicklineException UploadError => upload.OrNull();
        public TicklineException Refusal => refusal.OrNull();
    }

    /// <summary>Call it from one thread at a time. A call that records nothing gives false, and Status says why, so
    /// that a full disk cannot throw a game out of its loop. Frame and Hud allocate nothing.</summary>
    public sealed class Recorder : SafeHandle
    {
        // A pool frees the recorders that are still open when it closes, so each holds its pool open.
        internal Pool Pool;
        byte[] label = new byte[1024];
        Failure closing;

        Recorder() : base(IntPtr.Zero, true) { }
        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            if (Native.tl_recorder_close(handle, out closing)) closing.Code = 0;
            Pool?.DangerousRelease();
            return true;
        }

        public static Recorder Open(string path, RecorderOptions options = null)
        {
            using (var texts = new Texts()) {
                var raw = new RawRecorderOptions(options ?? new RecorderOptions(), texts);
                return Native.Opened(Native.tl_recorder_open_sized(
                    Native.Bytes(path), ref raw, Size<RawRecorderOptions>.Of, out Failure failure), failure);
            }
        }

        /// <summary>As Dispose, but it throws if something could not be written or uploaded.</summary>
        public new void Close()
        {
            Dispose();
            Native.Check(closing.Code == 0, closing);
        }

        byte[] Label(string text)
        {
            if (text == null) return null;
            if (label.Length <= 3 * text.Length) label = new byte[3 * text.Length + 1];
            label[Encoding.UTF8.GetBytes(text, 0, text.Length, label, 0)] = 0;
            return label;
        }

        public bool Frame(long frame) => Native.tl_recorder_frame(this, frame) == 0;
        public bool Start(string label = null) => Native.tl_recorder_start(this, Label(label)) == 0;
        public bool Restart(string label = null) => Native.tl_recorder_restart(this, Label(label)) == 0;
        public bool Pause(string label = null) => Native.tl_recorder_pause(this, Label(label)) == 0;
        public bool Resume(string label = null) => Native.tl_recorder_resume(this, Label(label)) == 0;
        public bool Period(string label) => Native.tl_recorder_period(this, Label(label)) == 0;
        public bool Mark(string label = null) => Native.tl_recorder_mark(this, Label(label)) == 0;
        public bool End(string label = null) => Native.tl_recorder_end(this, Label(label)) == 0;
        public bool Abandon(string label = null) => Native.tl_recorder_abandon(this, Label(label)) == 0;
        public bool NewEpoch() => Native.tl_recorder_new_epoch(this) == 0;
        public bool SetTickRate(double tickRate) => Native.tl_recorder_set_tick_rate(this, tickRate) == 0;

        public bool Tag(string name, string value) =>
            Native.tl_recorder_tag(this, Native.Bytes(name), Label(value)) == 0;

        public bool Restore(long matchUs, string label = null) =>
            Native.tl_recorder_restore(this, matchUs, Label(label)) == 0;

        public bool RestoreToFrame(long frame, long? epoch = null, string label = null) =>
            Native.tl_recorder_restore_to_frame(this, epoch ?? -1, frame, Label(label)) == 0;

        public bool RestoreToPeriod(string period, string label = null) =>
            Native.tl_recorder_restore_to_period(this, Native.Bytes(period), Label(label)) == 0;

        public bool Hud(long hudUs, HudRuns runs = HudRuns.AsBefore, HudBy by = HudBy.AsBefore, string label = null) =>
            Native.tl_recorder_hud(this, hudUs, runs, by, Label(label)) == 0;

        public void Pump() => Native.Check(Native.tl_recorder_pump(this, out Failure failure), failure);

        public RecorderStatus Status()
        {
            Native.tl_recorder_status_sized(this, out RecorderStatus status, Size<RecorderStatus>.Of);
            return status;
        }

        public Instant Now() => Native.tl_recorder_now(this);

        public TimeReply Answer(long request, Instant received)
        {
            Native.tl_recorder_answer(this, request, received, out TimeReply reply);
            return reply;
        }

        public Snapshot Snapshot()
        {
            Native.tl_recorder_match_snapshot(this, out Snapshot snapshot);
            return snapshot;
        }
    }

    /// <summary>Any thread may call it. It closes once it and all of its recorders are disposed.</summary>
    public sealed class Pool : SafeHandle
    {
        Failure closing;

        Pool() : base(IntPtr.Zero, true) { }
        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            if (Native.tl_pool_close(handle, out closing)) closing.Code = 0;
            return true;
        }

        public static Pool Open(string folder, PoolOptions options = null)
        {
            using (var texts = new Texts()) {
                var raw = new RawPoolOptions(options ?? new PoolOptions(), texts);
                return Native.Opened(Native.tl_pool_open_sized(Native.Bytes(folder), ref raw, Size<RawPoolOptions>.Of,
                                                               out Failure failure), failure);
            }
        }

        /// <summary>As Dispose, but it throws if something is still owed. Close the recorders first.</summary>
        public new void Close()
        {
            Dispose();
            Native.Check(closing.Code == 0, closing);
        }

        public Recorder Recorder(string id, RecorderOptions options = null)
        {
            using (var texts = new Texts()) {
                var raw = new RawRecorderOptions(options ?? new RecorderOptions(), texts);
                Recorder recorder = Native.Opened(Native.tl_pool_recorder_sized(
                    this, Native.Bytes(id ?? ""), ref raw, Size<RawRecorderOptions>.Of, out Failure failure), failure);
                bool held = false;
                DangerousAddRef(ref held);
                recorder.Pool = this;
                return recorder;
            }
        }

        public void Pump() => Native.Check(Native.tl_pool_pump(this, out Failure failure), failure);

        public PoolStatus Status()
        {
            Native.tl_pool_status_sized(this, out PoolStatus status, Size<PoolStatus>.Of);
            return status;
        }
    }

    // The client clock. The game carries its messages.

    public struct Instant { public long Epoch, SessionUs; }
    public struct TimeReply { public long Request, Epoch, ReceivedUs, SentUs; }

    public struct Snapshot
    {
        public long Epoch, ServerUs;
        long frame;
        public long MatchUs, Restores;
        [MarshalAs(UnmanagedType.U1)] public bool Paused;
        public long MatchId;
        public Phase Phase;
        long hud;
        public HudRuns HudRuns;
        [MarshalAs(UnmanagedType.U1)] public bool HudPaused;
        public long HudSetting;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 65)] byte[] hudLabel;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 257)] byte[] period;

        public long? Frame { get { return Native.Known(frame); } set { frame = value ?? long.MinValue; } }
        public long? HudUs { get { return Native.Known(hud); } set { hud = value ?? long.MinValue; } }
        public string HudLabel { get { return Native.Text(hudLabel); } set { hudLabel = Native.Bytes(value, 65); } }
        public string Period { get { return Native.Text(period); } set { period = Native.Bytes(value, 257); } }
    }

    public struct Reading
    {
        public readonly long LocalUs;
        readonly long epoch;
        readonly byte synced;
        public readonly long Rejected, Steps;
        readonly long raw, delay, spread, filtered, applied, bound, server, input, display, match, frame, age, matchId;
        public readonly Phase Phase;
        readonly IntPtr period, hudLabel;
        readonly long hud;
        public readonly HudRuns HudRuns;

        public bool Synced => synced != 0;
        public long? Epoch => Native.Known(epoch);
        public long? RawUs => Native.Known(raw);
        public long? DelayUs => Native.Known(delay);
        public long? SpreadUs => Native.Known(spread);
        public long? FilteredUs => Native.Known(filtered);
        public long? AppliedUs => Native.Known(applied);
        public long? BoundUs => Native.Known(bound);
        public long? ServerUs => Native.Known(server);
        public long? InputUs => Native.Known(input);
        public long? DisplayUs => Native.Known(display);
        public long? MatchUs => Native.Known(match);
        public long? Frame => Native.Known(frame);
        public long? SnapshotAgeUs => Native.Known(age);
        public long? MatchId => Native.Known(matchId);
        public long? HudUs => Native.Known(hud);
    }

    /// <summary>Call it from one thread at a time, with any monotonic clock. Draw allocates nothing.</summary>
    public sealed class ClientClock : SafeHandle
    {
        /// <summary>Those of the latest snapshot that was taken.</summary>
        public string Period { get; private set; }
        public string HudLabel { get; private set; }

        public ClientClock(long leadUs = 0, long lagUs = 0) : base(IntPtr.Zero, true)
        {
            SetHandle(Native.tl_clock_init(Marshal.AllocHGlobal(8 * 1024)));
            Native.tl_clock_set_margins(this, leadUs, lagUs);
        }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Marshal.FreeHGlobal(handle);
            return true;
        }

        public void Sent(long localUs, long request) => Native.tl_clock_sent(this, localUs, request);
        public bool Reply(long localUs, TimeReply reply) => Native.tl_clock_reply(this, localUs, reply);
        public void Reset(long localUs) => Native.tl_clock_reset(this, localUs);

        public bool Snapshot(long localUs, Snapshot snapshot)
        {
            if (!Native.tl_clock_match_snapshot(this, localUs, ref snapshot)) return false;
            Period = snapshot.Period;
            HudLabel = snapshot.HudLabel;
            return true;
        }

        public Reading Draw(long localUs)
        {
            Native.tl_clock_draw_sized(this, localUs, out Reading reading, Size<Reading>.Of);
            return reading;
        }
    }

    // The C side

    struct Failure
    {
        public int Code;
        public long Line;
        [MarshalAs(UnmanagedType.ByValArray, SizeConst = 1024)] public byte[] Detail;

        public TicklineException OrNull() => Code == 0 ? null : new TicklineException(this);
    }

    struct RawPosition
    {
        long epoch, session, frame, recordedFrame, nextFrame, match, logic, utc;
        Phase phase;
        byte paused, superseded;
        long recorded;
        byte snapped;
        IntPtr period;
        long elapsed, hud;
        IntPtr hudLabel;

        public Position Copy() => new Position {
            Epoch = epoch, SessionUs = session, RecordedUs = recorded, Frame = Native.Known(frame),
            RecordedFrame = Native.Known(recordedFrame), NextFrame = Native.Known(nextFrame),
            MatchUs = Native.Known(match), LogicUs = Native.Known(logic), UtcUs = Native.Known(utc), Phase = phase,
            Paused = paused != 0, Superseded = superseded != 0, Snapped = snapped != 0, Period = Native.Text(period),
            ElapsedUs = Native.Known(elapsed), HudUs = Native.Known(hud), HudLabel = Native.Text(hudLabel),
        };
    }

    struct RawSpan
    {
        IntPtr label;
        long length;
        RawPosition start;

        public Span Copy() => new Span { Label = Native.Text(label), LengthUs = length, Start = start.Copy() };
    }

    struct RawMark
    {
        IntPtr label;
        RawPosition at;

        public Span Copy() => new Span { Label = Native.Text(label), Start = at.Copy() };
    }

    struct RawPeriod
    {
        IntPtr label;
        long played, paused, playedLogic;
        RawPosition start;

        public Span Copy() => new Span { Label = Native.Text(label), LengthUs = played, Start = start.Copy() };
    }

    struct RawRecorderOptions
    {
        double tickRate;
        IntPtr sessionClock, utcClock, clockContext;
        int flushMs;
        [MarshalAs(UnmanagedType.U1)] bool manual;
        IntPtr url, token, caFile;
        int closeWaitMs;
        long tickWindowUs;
        int queueFrames, queueEvents;

        public RawRecorderOptions(RecorderOptions given, Texts texts) : this()
        {
            tickRate = given.TickRate;
            flushMs = given.FlushMs;
            manual = given.Manual;
            url = texts.Pin(given.Url);
            token = texts.Pin(given.Token);
            caFile = texts.Pin(given.CaFile);
            closeWaitMs = given.CloseWaitMs;
            tickWindowUs = given.TickWindowUs;
            queueFrames = given.QueueFrames;
            queueEvents = given.QueueEvents;
        }
    }

    struct RawPoolOptions
    {
        IntPtr url, token, caFile;
        int flushMs, closeWaitMs;
        [MarshalAs(UnmanagedType.U1)] bool manual, removeSent;
        long mostBytes;
        int resumeWithinMs;

        public RawPoolOptions(PoolOptions given, Texts texts)
        {
            url = texts.Pin(given.Url);
            token = texts.Pin(given.Token);
            caFile = texts.Pin(given.CaFile);
            flushMs = given.FlushMs;
            closeWaitMs = given.CloseWaitMs;
            manual = given.Manual;
            removeSent = given.RemoveSent;
            mostBytes = given.MostBytes;
            resumeWithinMs = given.ResumeWithinMs;
        }
    }

    /// <summary>UTF-8 texts that stay where they are for the length of a call.</summary>
    sealed class Texts : IDisposable
    {
        readonly List<GCHandle> pinned = new List<GCHandle>();

        public IntPtr Pin(string text)
        {
            if (text == null) return IntPtr.Zero;
            pinned.Add(GCHandle.Alloc(Native.Bytes(text), GCHandleType.Pinned));
            return pinned[pinned.Count - 1].AddrOfPinnedObject();
        }

        public void Dispose() => pinned.ForEach(text => text.Free());
    }

    static class Size<T> { public static readonly IntPtr Of = (IntPtr)Marshal.SizeOf(typeof(T)); }

    static class Native
    {
        const string Mapper = "tickline", Records = "tickline-recorder";
        const UnmanagedType Bool = UnmanagedType.U1;
        public static readonly DateTimeOffset Year1970 = DateTimeOffset.FromUnixTimeSeconds(0);

        public static long? Known(long value) => value == long.MinValue ? (long?)null : value;
        public static byte[] Bytes(string text) => text == null ? null : Encoding.UTF8.GetBytes(text + "\0");

        public static void Check(bool ok, Failure failure)
        {
            if (!ok) throw new TicklineException(failure);
        }

        public static byte[] Bytes(string text, int size)
        {
            byte[] bytes = Bytes(text ?? "");
            if (bytes.Length > size) throw new ArgumentException($"the label is over {size - 1} bytes; shorten it");
            Array.Resize(ref bytes, size);
            return bytes;
        }

        public static string Text(byte[] bytes) =>
            bytes == null || bytes[0] == 0 ? null : Encoding.UTF8.GetString(bytes, 0, Array.IndexOf(bytes, (byte)0));

        public static string Text(IntPtr text)
        {
            if (text == IntPtr.Zero) return null;
            var bytes = new List<byte>();
            while (Marshal.ReadByte(text, bytes.Count) != 0) bytes.Add(Marshal.ReadByte(text, bytes.Count));
            return Encoding.UTF8.GetString(bytes.ToArray());
        }

        public static T Opened<T>(T handle, Failure failure) where T : SafeHandle
        {
            Check(!handle.IsInvalid, failure);
            return handle;
        }

        public delegate void Visitor(IntPtr context, IntPtr item);
        public delegate bool Lister(Timeline timeline, Visitor visit, IntPtr context, out Failure failure);

        [DllImport(Mapper)] public static extern IntPtr tl_code_name(int code);
        [DllImport(Mapper)] public static extern Timeline tl_timeline_open(byte[] path, out Failure failure);
        [DllImport(Mapper)]
        public static extern Timeline tl_timeline_from_bytes(byte[] bytes, IntPtr length, out Failure failure);
        [DllImport(Mapper)] public static extern void tl_timeline_free(IntPtr timeline);
        [DllImport(Mapper)]
        public static extern void tl_durations_sized(Timeline timeline, out Durations durations, IntPtr size);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_seek_by(
            Timeline timeline, Clock clock, long value, long epoch, bool snap, out RawPosition at, IntPtr size,
            out Failure failure);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_seek_period_sized(
            Timeline timeline, byte[] period, long elapsedUs, bool snap, out RawPosition at, IntPtr size,
            out Failure failure);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_seek_hud_sized(
            Timeline timeline, long hudUs, byte[] period, byte[] label, out RawPosition at, IntPtr size,
            out Failure failure);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_each_span(
            Timeline timeline, Visitor visit, IntPtr context, out Failure failure);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_each_pause(
            Timeline timeline, Visitor visit, IntPtr context, out Failure failure);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_each_mark(
            Timeline timeline, Visitor visit, IntPtr context, out Failure failure);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_visit_periods(
            Timeline timeline, Visitor visit, IntPtr context, out Failure failure);

        [DllImport(Mapper)] public static extern IntPtr tl_clock_init(IntPtr memory);
        [DllImport(Mapper)] public static extern void tl_clock_set_margins(ClientClock clock, long leadUs, long lagUs);
        [DllImport(Mapper)] public static extern void tl_clock_sent(ClientClock clock, long now, long request);
        [DllImport(Mapper)] public static extern void tl_clock_reset(ClientClock clock, long now);
        [DllImport(Mapper)]
        public static extern void tl_clock_draw_sized(ClientClock clock, long now, out Reading reading, IntPtr size);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_clock_reply(ClientClock clock, long now, TimeReply reply);
        [DllImport(Mapper)] [return: MarshalAs(Bool)]
        public static extern bool tl_clock_match_snapshot(
            ClientClock clock, long now, ref Snapshot snapshot);

        [DllImport(Records)]
        public static extern Recorder tl_recorder_open_sized(
            byte[] path, ref RawRecorderOptions options, IntPtr size, out Failure failure);
        [DllImport(Records)] [return: MarshalAs(Bool)]
        public static extern bool tl_recorder_close(IntPtr recorder, out Failure failure);
        [DllImport(Records)] [return: MarshalAs(Bool)]
        public static extern bool tl_recorder_pump(Recorder recorder, out Failure failure);
        [DllImport(Records)]
        public static extern void tl_recorder_status_sized(Recorder recorder, out RecorderStatus status, IntPtr size);
        [DllImport(Records)] public static extern int tl_recorder_frame(Recorder recorder, long frame);
        [DllImport(Records)] public static extern int tl_recorder_start(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_restart(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_pause(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_resume(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_period(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_mark(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_end(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_abandon(Recorder recorder, byte[] label);
        [DllImport(Records)] public static extern int tl_recorder_new_epoch(Recorder recorder);
        [DllImport(Records)] public static extern int tl_recorder_set_tick_rate(Recorder recorder, double tickRate);
        [DllImport(Records)] public static extern int tl_recorder_tag(Recorder recorder, byte[] name, byte[] value);
        [DllImport(Records)]
        public static extern int tl_recorder_restore(Recorder recorder, long matchUs, byte[] label);
        [DllImport(Records)]
        public static extern int tl_recorder_restore_to_frame(Recorder recorder, long epoch, long frame, byte[] label);
        [DllImport(Records)]
        public static extern int tl_recorder_restore_to_period(Recorder recorder, byte[] period, byte[] label);
        [DllImport(Records)]
        public static extern int tl_recorder_hud(Recorder recorder, long hudUs, HudRuns runs, HudBy by, byte[] label);
        [DllImport(Records)] public static extern Instant tl_recorder_now(Recorder recorder);
        [DllImport(Records)]
        public static extern void tl_recorder_answer(
            Recorder recorder, long request, Instant received, out TimeReply reply);
        [DllImport(Records)]
        public static extern void tl_recorder_match_snapshot(Recorder recorder, out Snapshot snapshot);

        [DllImport(Records)]
        public static extern Pool tl_pool_open_sized(
            byte[] folder, ref RawPoolOptions options, IntPtr size, out Failure failure);
        [DllImport(Records)]
        public static extern Recorder tl_pool_recorder_sized(
            Pool pool, byte[] id, ref RawRecorderOptions options, IntPtr size, out Failure failure);
        [DllImport(Records)] [return: MarshalAs(Bool)]
        public static extern bool tl_pool_close(IntPtr pool, out Failure failure);
        [DllImport(Records)] [return: MarshalAs(Bool)]
        public static extern bool tl_pool_pump(Pool pool, out Failure failure);
        [DllImport(Records)]
        public static extern void tl_pool_status_sized(Pool pool, out PoolStatus status, IntPtr size);
    }
}
