using System;
using System.Threading;
using Tandem;

/// <summary>Plays tug over WebRTC, against examples/tug or another copy of itself.</summary>
public static class Program
{
    public static int Main(string[] args)
    {
        if (args.Length != 3)
        {
            Console.Error.WriteLine("usage: Example SERVER ROOM REPLAY");
            return 2;
        }
        try
        {
            Play(new Tug(), server: args[0], room: args[1], replay: args[2]);
            return 0;
        }
        catch (TandemException error)
        {
            Console.Error.WriteLine($"tug: {error.Message}");
            return 1;
        }
    }

    public static void Play(Tug game, string server, string room, string replay)
    {
        using var transport = Transport.Join(new RoomConfig { Server = server, Room = room, Game = "tug", Version = "1", Rate = 60, Players = 2 });
        transport.WaitUntilReady();

        // The other may be a stranger.
        var config = new SessionConfig { RecordPath = replay, Kick = Consent.Nobody, Pause = Consent.Nobody, Finish = Consent.Nobody };
        using (var session = Session.StartPeer(game, transport: transport, config: config))
        {
            for (bool playing = true; playing;)
            {
                playing = session.Update();
                while (session.TryNextEvent(out SessionEvent next)) Console.WriteLine(next.Text);
                Thread.Sleep(16); // draw the game here
            }
        }

        Report report = Replay.Verify(replay, game);
        Console.WriteLine($"verified {report.Frames} frames, hash {report.FinalHash:x16}");
    }
}
